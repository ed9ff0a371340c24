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
        'oc_groups' => 'gid VARCHAR(64) PRIMARY KEY, displayname VARCHAR(255)',
        'oc_group_user' => 'gid VARCHAR(64), uid VARCHAR(64), PRIMARY KEY (gid, uid)',
        'oc_preferences' => 'userid VARCHAR(64), appid VARCHAR(64), configkey VARCHAR(64), configvalue TEXT,
            PRIMARY KEY (userid, appid, configkey)',
        'oc_storages' => 'numeric_id SERIAL_KEY, id VARCHAR(250) UNIQUE',
        'oc_mounts' => 'storage_id BIGINT PRIMARY KEY, user_id VARCHAR(64), mount_provider_class VARCHAR(128)',
        'oc_mimetypes' => 'id SERIAL_KEY, mimetype VARCHAR(250) UNIQUE',
        'oc_filecache' => 'fileid SERIAL_KEY, storage BIGINT, path VARCHAR(700), parent BIGINT, name VARCHAR(250),
            mimetype BIGINT, size BIGINT, mtime BIGINT, UNIQUE (storage, path), UNIQUE (parent, fileid)',
        'oc_migrations' => 'app VARCHAR(64), version VARCHAR(250), PRIMARY KEY (app, version)',
        'oc_authtoken' => 'id SERIAL_KEY, uid VARCHAR(64), name TEXT',
    ];

    /** These come with their app. */
    private const APP_TABLES = ['user_oidc' => [
        'oc_user_oidc_providers' => 'id SERIAL_KEY, identifier VARCHAR(128) UNIQUE, client_id TEXT, client_secret TEXT,
            discovery_endpoint TEXT, scope TEXT',
        'oc_user_oidc' => 'id SERIAL_KEY, user_id VARCHAR(64), display_name TEXT',
        'oc_user_oidc_sessions' => 'id SERIAL_KEY, sid TEXT, sub TEXT, iss TEXT, authtoken_id INTEGER,
            nc_session_id TEXT, created_at BIGINT, user_id VARCHAR(64), provider_id BIGINT',
    ]];

    /** A number that is never given twice, not even after its row has gone. */
    private const SERIAL_KEY = [
        'sqlite3' => 'INTEGER PRIMARY KEY AUTOINCREMENT',
        'pgsql' => 'SERIAL PRIMARY KEY',
        'mysql' => 'INTEGER PRIMARY KEY AUTO_INCREMENT',
    ];

    private ?PDO $connection = null;

    public function __construct(private readonly Config $config)
    {
    }

    public function connect(): PDO
    {
        if (!$this->connection) {
            $this->connection = new PDO(
                $this->source(),
                $this->config->get('dbuser'),
                $this->config->get('dbpassword'),
                ($this->config->get('dbdriveroptions') ?: []) + [PDO::ATTR_TIMEOUT => 30, PDO::ATTR_DEFAULT_FETCH_MODE => PDO::FETCH_ASSOC],
            );
            if ($this->config->get('dbtype') === 'sqlite3') {
                $this->connection->exec("PRAGMA journal_mode = {$this->config->get('sqlite.journal_mode', 'WAL')}");
            }
        }
        return $this->connection;
    }

    /**
     * A PostgreSQL login that may create roles only installs. Returns the settings of the new role
     * that is to own the tables, or none.
     */
    public function createOwnRole(): array
    {
        if ($this->config->get('dbtype') !== 'pgsql'
            || in_array($this->config->get('setup_create_db_user'), [false, 'false'], true)
            || !$this->run('SELECT rolcreaterole FROM pg_roles WHERE rolname = current_user', [])->fetchColumn()) {
            return [];
        }
        [$role, $password, $name] = ['oc_admin', bin2hex(random_bytes(15)), $this->config->get('dbname')];
        for ($number = 2; $this->select('pg_roles', ['rolname' => $role]); $number++) {
            $role = "oc_admin$number";
        }
        $this->connect()->exec("CREATE USER $role CREATEDB PASSWORD '$password';
            GRANT CONNECT ON DATABASE \"$name\" TO $role; REVOKE ALL ON DATABASE \"$name\" FROM PUBLIC;
            GRANT CREATE ON SCHEMA public TO $role");
        $this->connection = null;
        return ['dbuser' => $role, 'dbpassword' => $password];
    }

    /** The server's own, or an app's. */
    public function createTables(?string $app = null): void
    {
        // MySQL alone would compare names without regard to case.
        $options = $this->config->get('dbtype') === 'mysql' ? 'CHARACTER SET utf8mb4 COLLATE utf8mb4_bin' : '';
        foreach ($app === null ? self::TABLES : self::APP_TABLES[$app] ?? [] as $table => $columns) {
            $columns = str_replace('SERIAL_KEY', self::SERIAL_KEY[$this->config->get('dbtype')], $columns);
            $this->connect()->exec("CREATE TABLE IF NOT EXISTS $table ($columns) $options");
        }
    }

    public function hasTable(string $table): bool
    {
        $sql = match ($this->config->get('dbtype')) {
            'sqlite3' => 'SELECT 1 FROM sqlite_master WHERE name = ?',
            'pgsql' => 'SELECT 1 FROM pg_tables WHERE tablename = ?',
            'mysql' => 'SELECT 1 FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = ?',
        };
        return (bool) $this->run($sql, [$table])->fetchAll();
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

    public function insert(string $table, array $row): void
    {
        $marks = implode(', ', array_fill(0, count($row), '?'));
        $this->run("INSERT INTO $table (" . implode(', ', array_keys($row)) . ") VALUES ($marks)", $row);
    }

    public function update(string $table, array $where, array $values): void
    {
        $changes = implode(', ', array_map(fn ($name) => "$name = ?", array_keys($values)));
        $this->run("UPDATE $table SET $changes" . self::where($where), [...array_values($values), ...array_values($where)]);
    }

    /** Returns the row with this key, which is added unless it is there or another request is faster. */
    public function ensure(string $table, array $key, array $values = []): array
    {
        if ($found = $this->select($table, $key)) {
            return $found[0];
        }
        try {
            $this->insert($table, $key + $values);
        } catch (\PDOException $error) {
            return $this->select($table, $key)[0] ?? throw $error;
        }
        return $this->select($table, $key)[0];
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

    public function run(string $sql, array $parameters): \PDOStatement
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
