<?php
// Carries out one order of kubectl nextcloud: {task: facts | rows | files, host, skipsMissing}.

/** @return array<string, mixed> */
function facts(Nextcloud $nextcloud, ?Objects $objects, bool $skipsMissing): array
{
    $databaseBytes = (int) match ($nextcloud->databaseType) {
        'sqlite' => filesize("$nextcloud->data/{$nextcloud->sqliteFile()}"),
        'postgresql' => $nextcloud->value('SELECT pg_database_size(current_database())'),
        'mysql' => $nextcloud->value('SELECT SUM(data_length + index_length) FROM information_schema.tables WHERE table_schema = DATABASE()'),
    };
    $bytes = $nextcloud->sqliteFile() ? $databaseBytes : 0;
    foreach (entries($nextcloud, $objects) as $entry) {
        if ($entry->hidesFiles && !$skipsMissing) {
            throw new Exception("$entry->path is a link to a folder, and links are not followed; put the folder there, or give --skip-missing to go on without it");
        }
        $bytes += $entry->size;
    }
    return ['version' => $nextcloud->version, 'database' => $nextcloud->databaseType, 'bytes' => $bytes,
        'databaseBytes' => $databaseBytes, 'instanceid' => $nextcloud->config['instanceid'], 'apps' => (object) $nextcloud->apps()];
}

/**
 * @param array<string, mixed> $config
 * @return array{string, string} the sslmode that Nextcloud uses, and the authorities that it trusts
 */
function database_tls(array $config, bool $isMysql): array
{
    if ($isMysql) {
        $option = fn (string $name): mixed => $config['dbdriveroptions'][
            constant(class_exists('Pdo\Mysql') ? "Pdo\\Mysql::ATTR_$name" : "PDO::MYSQL_ATTR_$name")] ?? null;
        [$mode, $file] = [getenv('DB_SSLMODE'), $option('SSL_VERIFY_SERVER_CERT') === false ? null : $option('SSL_CA')];
    } else {
        [$mode, $file] = [$config['pgsql_ssl']['mode'] ?? getenv('PGSSLMODE'), $config['pgsql_ssl']['rootcert'] ?? getenv('PGSSLROOTCERT')];
        $file = $file === 'system' ? '/etc/ssl/certs/ca-certificates.crt' : $file;
    }
    return [$mode ?: 'prefer', $file && is_file($file) ? file_get_contents($file) : ''];
}

/** The input of dump.sh. */
function dump_input(Nextcloud $nextcloud, Rewrite $rewrite): string
{
    $config = $nextcloud->config;
    $isMysql = $nextcloud->databaseType === 'mysql';
    preg_match('/^\[?(.*?)\]?(?::(\d+))?\z/s', $config['dbhost'] ?? '', $address);
    $sql = $rewrite->sql();
    $values = [$address[1], $address[2] ?? (($config['dbport'] ?? '') ?: ($isMysql ? 3306 : 5432)),
        $config['dbname'], $config['dbuser'], $config['dbpassword'] ?? '', ...database_tls($config, $isMysql),
        $isMysql ? '' : $nextcloud->value('SELECT quote_ident(current_schema())'),
        implode(' ', $rewrite->tableNames()), strlen($sql)];
    return implode(array_map(fn (mixed $value): string => base64_encode((string) $value) . "\n", $values)) . $sql;
}

function send_files(Nextcloud $nextcloud, ?Objects $objects, Rewrite $rewrite, string $config): void
{
    stream_set_blocking(STDOUT, false);
    $text = fopen('php://memory', 'r+');
    fwrite($text, $config);
    rewind($text);
    (new Entry('folder', 'config', 0, time()))->send();
    (new Entry('file', 'config/config.php', 0, time(), fn () => $text))->send();
    if ($nextcloud->sqliteFile()) {
        (new Entry('database', "data/{$nextcloud->sqliteFile()}", 0, time(), $rewrite->sqliteCopy(...)))->send();
    }
    foreach (entries($nextcloud, $objects) as $entry) {
        $entry->send();
    }
    put("end\n");
    // A connection that closes may lose what is still on its way.
    fgets(STDIN);
}

// Whatever Nextcloud prints must stay out of the stream.
ob_start(function (string $text): string {
    fwrite(STDERR, $text);
    return '';
}, 1);
$nextcloud = new Nextcloud();
$objects = Objects::of($nextcloud);
$rewrite = fn (): Rewrite => new Rewrite($nextcloud, $objects, $order['host'] ?? null);
match ($order['task']) {
    'facts' => fwrite(STDOUT, json_encode(facts($nextcloud, $objects, $order['skipsMissing']), JSON_INVALID_UTF8_SUBSTITUTE)),
    'rows' => fwrite(STDOUT, dump_input($nextcloud, $rewrite())),
    'files' => send_files($nextcloud, $objects, $rewrite(), config_text($nextcloud, $order['host']['system'] ?? null)),
};
