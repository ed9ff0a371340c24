<?php
// Rewrites a config.php that comes from another instance, so that nothing in it leads back there.
// Prints the cause of a failure, if it cannot be used.

const FOLDER = '/nextcloud/config';
const IMAGES_OWN = '/usr/src/nextcloud/config';
const ABOUT_THE_PLACE = '/^(db(host|port|name|user|password|replica|driveroptions|persistent)|pgsql_ssl'
    . '|objectstore.*|redis.*|memcache.*|datadirectory|apps_paths|trusted_domains|overwrite.*|cookie_domain'
    . '|htaccess\\..*|logfile.*|tempdirectory|cache_path|updatedirectory|maintenance|config_is_read_only)\z/';

final class OC
{
    public static string $SERVERROOT = '/var/www/html';
}

function read(string $file): array
{
    $CONFIG = [];
    ob_start();
    require $file;
    ob_end_clean();
    return $CONFIG;
}

function write(string $file, string $text): void
{
    (!is_link($file) || unlink($file)) && file_put_contents($file, $text) === strlen($text) || exit(1);
}

function database(): array
{
    if (getenv('SQLITE_FILE')) {
        return ['dbname' => basename(getenv('SQLITE_FILE'), '.db')];
    }
    // As an install does, which keeps the server's superuser out of config.php.
    $login = getenv('LOGIN') === 'managed'
        ? ['dbuser' => 'oc_admin', 'dbpassword' => bin2hex(random_bytes(15))]
        : ['dbuser' => getenv('DB_USER'), 'dbpassword' => getenv('DB_PASSWORD')];
    return ['dbhost' => getenv('DB_ADDRESS'), 'dbport' => '', 'dbname' => getenv('DB_NAME')] + $login;
}

$old = read(FOLDER . '/config.php');
$extras = glob(FOLDER . '/*.config.php');
natsort($extras);
foreach ($extras as $file) {
    $is_known = basename($file) === 'operator-pause.config.php' || file_exists(IMAGES_OWN . '/' . basename($file));
    $values = $is_known ? [] : read($file);
    if (preg_grep(ABOUT_THE_PLACE, array_keys($values))) {
        $old = array_replace_recursive($old, $values);
        unlink($file) || exit(1);
    }
}
foreach (glob(IMAGES_OWN . '/*.config.php') as $file) {
    write(FOLDER . '/' . basename($file), file_get_contents($file));
}

$type = ['sqlite3' => 'sqlite', 'pgsql' => 'postgresql'][$old['dbtype'] ?? ''] ?? $old['dbtype'] ?? 'sqlite';
if ($type !== getenv('DATABASE')) {
    exit("other-database $type");
}
$new = (json_decode(getenv('TEST_COPY') ?: '{}', true)['system'] ?? []) + database() + [
    'datadirectory' => getenv('DATA_FOLDER'),
    'memcache_customprefix' => getenv('ORIGIN'),
    'trusted_domains' => ['localhost'],
    'overwrite.cli.url' => 'http://localhost',
] + array_diff_key($old, array_flip(preg_grep(ABOUT_THE_PLACE, array_keys($old))));
write(FOLDER . '/config.php', "<?php\n\$CONFIG = " . var_export($new, true) . ";\n");
chmod(FOLDER . '/config.php', 0640);

// The ids of the storage that holds Nextcloud's own files, for adopt-database.php.
write('/tmp/roots', json_encode(getenv('FILES_BUCKET')
    ? ['object::store:amazon::' . ($old['objectstore']['arguments']['bucket'] ?? ''), 'object::store:amazon::' . getenv('FILES_BUCKET')]
    : ['local::' . rtrim($old['datadirectory'] ?? '/var/www/html/data', '/') . '/', 'local::' . getenv('DATA_FOLDER') . '/']));

$redis = ($old['redis']['host'] ?? '') . ':' . (($old['redis']['port'] ?? 0) ?: 6379);
if (getenv('REDIS') === 'external' && $redis === getenv('REDIS_HOST') . ':' . getenv('REDIS_HOST_PORT')) {
    echo 'same-redis';
}
