<?php
// Tells a database that comes from another instance where its files lie now, and applies the rules
// of conf/test-copy.yaml to a test copy.

$CONFIG = [];
require '/nextcloud/config/config.php';

function connect(array $config): PDO
{
    if (getenv('SQLITE_FILE')) {
        return new PDO('sqlite:/nextcloud/data/' . getenv('SQLITE_FILE'));
    }
    preg_match('/^(.*):(\d+)\z/', $config['dbhost'], $address);
    if (getenv('DATABASE') === 'mysql') {
        require '/scripts/mysql-connect.php';
        [$server] = mysql_connect_to($config['dbhost'], $config['dbuser'], $config['dbpassword']);
        $server->exec('USE `' . str_replace('`', '``', $config['dbname']) . '`');
        return $server;
    }
    // Not in the DSN, where a name could pass for an option.
    array_map(putenv(...), ['PGHOST=' . trim($address[1], '[]'), "PGPORT=$address[2]", "PGDATABASE=$config[dbname]",
        'PGSSLMODE=' . (getenv('DB_SSLMODE') ?: 'prefer'), 'PGSSLROOTCERT=' . getenv('DB_SSLROOTCERT')]);
    return new PDO('pgsql:', $config['dbuser'], $config['dbpassword']);
}

/** @return string[] */
function tables(PDO $database): array
{
    return $database->query(match (getenv('DATABASE')) {
        'sqlite' => 'SELECT name FROM sqlite_master',
        'postgresql' => 'SELECT tablename FROM pg_tables WHERE schemaname = current_schema()',
        'mysql' => 'SHOW TABLES',
    })->fetchAll(PDO::FETCH_COLUMN);
}

// Nextcloud stores a long id as its digest.
function stored(string $id): string
{
    return strlen($id) > 64 ? md5($id) : $id;
}

try {
    $prefix = $CONFIG['dbtableprefix'] ?? 'oc_';
    preg_match('/^\w*\z/', $prefix) || throw new RuntimeException('dbtableprefix in config.php is no name');
    $database = connect($CONFIG);
    $run = function (string $sql, string ...$values) use ($database, $prefix): array {
        $statement = $database->prepare(str_replace('*PREFIX*', $prefix, $sql));
        $statement->execute($values);
        return $statement->columnCount() ? $statement->fetchAll(PDO::FETCH_COLUMN) : [];
    };

    [$old, $new] = json_decode(file_get_contents('/tmp/roots'), true);
    $roots = $run('SELECT id FROM *PREFIX*storages');
    foreach ($old === $new ? [] : $roots as $id) {
        if ($id === stored($old) || str_starts_with($id, $old) && str_ends_with($old, '/')) {
            $moved = stored($new . ($id === stored($old) ? '' : substr($id, strlen($old))));
            // One of that name is from an earlier move, and its files are gone.
            $run('UPDATE *PREFIX*storages SET id = ? WHERE id = ?', 'former::' . md5($moved . microtime()), $moved);
            $run('UPDATE *PREFIX*storages SET id = ? WHERE id = ?', $moved, $id);
        }
    }

    if (getenv('FILES_BUCKET') && in_array("{$prefix}preview_locations", tables($database), true)) {
        $run('UPDATE *PREFIX*preview_locations SET bucket_name = ? WHERE bucket_name = ?', getenv('FILES_BUCKET'), explode('::', $old)[2]);
    }

    $rules = json_decode(getenv('TEST_COPY') ?: '{}', true);
    foreach ($rules['apps'] ?? [] as $app => $settings) {
        foreach ($settings as $key => $value) {
            $run('DELETE FROM *PREFIX*appconfig WHERE appid = ? AND configkey = ?', $app, $key);
            $run('INSERT INTO *PREFIX*appconfig (appid, configkey, configvalue) VALUES (?, ?, ?)', $app, $key, $value);
        }
    }
    foreach ($rules['disabledApps'] ?? [] as $app) {
        $run("UPDATE *PREFIX*appconfig SET configvalue = 'no' WHERE appid = ? AND configkey = 'enabled'", $app);
    }
    foreach ($rules['deletedRows'] ?? [] as $table => $condition) {
        if (in_array($prefix . $table, tables($database), true)) {
            $run("DELETE FROM *PREFIX*$table WHERE $condition");
        }
    }
} catch (RuntimeException $error) {
    fwrite(STDERR, $error->getMessage());
    exit(1);
}
