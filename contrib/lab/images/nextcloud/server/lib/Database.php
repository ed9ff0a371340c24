<?php
// The connection to SQLite, PostgreSQL or MySQL, and the few tables that the stand-in keeps.

namespace StandIn;

use PDO;

final class Database
{
    private const TABLES = [
        'oc_appconfig' => 'appid VARCHAR(64), configkey VARCHAR(64), configvalue TEXT, type VARCHAR(16),
            is_sensitive INTEGER, PRIMARY KEY (appid, configkey)',
        'oc_users' => 'uid VARCHAR(64), uid_lower VARCHAR(64) PRIMARY KEY, displayname TEXT, password TEXT',
        'oc_groups' => 'gid VARCHAR(64) PRIMARY KEY',
        'oc_group_user' => 'gid VARCHAR(64), uid VARCHAR(64), PRIMARY KEY (gid, uid)',
        'oc_preferences' => 'userid VARCHAR(64), appid VARCHAR(64), configkey VARCHAR(64), configvalue TEXT,
            PRIMARY KEY (userid, appid, configkey)',
        'oc_filecache' => 'uid VARCHAR(64), path VARCHAR(250), size BIGINT, PRIMARY KEY (uid, path)',
    ];

    private ?PDO $connection = null;

    public function __construct(private readonly Config $config)
    {
    }

    public function connect(): PDO
    {
        return $this->connection ??= new PDO(
            $this->source(),
            $this->config->get('dbuser'),
            $this->config->get('dbpassword'),
            [PDO::ATTR_TIMEOUT => 30, PDO::ATTR_DEFAULT_FETCH_MODE => PDO::FETCH_ASSOC],
        );
    }

    public function createTables(): void
    {
        // MySQL alone would compare names without regard to case.
        $options = $this->config->get('dbtype') === 'mysql' ? 'CHARACTER SET utf8mb4 COLLATE utf8mb4_bin' : '';
        foreach (self::TABLES as $table => $columns) {
            $this->connect()->exec("CREATE TABLE IF NOT EXISTS $table ($columns) $options");
        }
    }

    public function transaction(callable $work): void
    {
        $connection = $this->connect();
        if ($connection->inTransaction()) {
            $work();
            return;
        }
        $connection->beginTransaction();
        try {
            $work();
        } catch (\Throwable $error) {
            $connection->rollBack();
            throw $error;
        }
        $connection->commit();
    }

    public function select(string $table, array $where = []): array
    {
        return $this->run("SELECT * FROM $table" . self::where($where), $where)->fetchAll();
    }

    public function delete(string $table, array $where): void
    {
        $this->run("DELETE FROM $table" . self::where($where), $where);
    }

    /** Adds the row with this key, or replaces it. */
    public function put(string $table, array $key, array $values = []): void
    {
        $row = $key + $values;
        $columns = implode(', ', array_keys($row));
        $marks = implode(', ', array_fill(0, count($row), '?'));
        if ($this->config->get('dbtype') === 'pgsql') {
            $keys = implode(', ', array_keys($key));
            $updates = implode(', ', array_map(fn ($name) => "$name = EXCLUDED.$name", array_keys($row)));
            $this->run("INSERT INTO $table ($columns) VALUES ($marks) ON CONFLICT ($keys) DO UPDATE SET $updates", $row);
        } else {
            $this->run("REPLACE INTO $table ($columns) VALUES ($marks)", $row);
        }
    }

    private function run(string $sql, array $parameters): \PDOStatement
    {
        $statement = $this->connect()->prepare($sql);
        $statement->execute(array_values($parameters));
        return $statement;
    }

    private static function where(array $equal): string
    {
        return $equal ? ' WHERE ' . implode(' AND ', array_map(fn ($name) => "$name = ?", array_keys($equal))) : '';
    }

    private function source(): string
    {
        [$type, $name] = [$this->config->get('dbtype'), $this->config->get('dbname')];
        if ($type === 'sqlite3') {
            return "sqlite:{$this->config->get('datadirectory')}/$name.db";
        }
        [$host, $port] = explode(':', $this->config->get('dbhost'), 2) + [1 => $this->config->get('dbport')];
        return "$type:host=$host;dbname=$name" . ($port ? ";port=$port" : '');
    }
}
