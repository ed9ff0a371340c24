// Follows mysql-connect.php in the image's hooks. It keeps the driver's TLS options in config.php,
// the only place where Nextcloud takes them from. With --create, that file need not exist.

const CONFIG_FOLDER = '/var/www/html/config';

/** @return ?array<int, mixed> the options; null if the server has to be asked, and does not answer */
function chosen_way(): ?array
{
    if (count(mysql_ways()) === 1) {
        return mysql_ways()[0];
    }
    try {
        return mysql_connect_to(getenv('MYSQL_HOST'), getenv('MYSQL_USER'), getenv('MYSQL_PASSWORD'))[1];
    } catch (PDOException $error) {
        fwrite(STDERR, "Cannot ask the database whether it has TLS: {$error->getMessage()}\n");
        return null;
    }
}

/**
 * @param array<int, mixed> $way
 * @return ?array<string, mixed> config.php with those options; null if it needs no change
 */
function changed_config(array $way): ?array
{
    $CONFIG = [];
    if (is_file(CONFIG_FOLDER . '/config.php')) {
        require CONFIG_FOLDER . '/config.php';
    }
    $old = $CONFIG['dbdriveroptions'] ?? [];
    $is_own = $old && ($old[mysql_option('SSL_CIPHER')] ?? '') !== OUR_CIPHERS;
    $rest = array_diff_key($old, array_flip(array_map(mysql_option(...), ['SSL_CIPHER', 'SSL_CA', 'SSL_VERIFY_SERVER_CERT'])));
    // Any options take the place of Nextcloud's own, which is this one.
    $found_rows = [mysql_option('FOUND_ROWS') => true];
    $new = $way + $rest + $found_rows;
    $new = $new == $found_rows ? [] : $new;
    if ($new == $old || ($is_own && !getenv('DB_SSLMODE'))) {
        return null;
    }
    unset($CONFIG['dbdriveroptions']);
    return $CONFIG + array_filter(['dbdriveroptions' => $new]);
}

/** @param array<string, mixed> $config */
function save(array $config): bool
{
    $text = "<?php\n\$CONFIG = " . var_export($config, true) . ";\n";
    $draft = CONFIG_FOLDER . '/config.new.php';
    umask(0027);
    return file_put_contents($draft, $text) === strlen($text) && rename($draft, CONFIG_FOLDER . '/config.php');
}

$way = is_file(CONFIG_FOLDER . '/config.php') || isset($argv[1]) ? chosen_way() : null;
if ($way === null || changed_config($way) === null) {
    exit(0);
}
// Another replica, or an occ in one, may be writing.
$lock = fopen(CONFIG_FOLDER . '/.operator-lock', 'c');
$is_locked = $lock && flock($lock, LOCK_EX);
$config = changed_config($way);
// Without a mode, it may go on as it was.
exit($config === null || ($is_locked && save($config)) || !getenv('DB_SSLMODE') ? 0 : 1);
