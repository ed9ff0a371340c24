<?php
// The one config.php that leaves with the data.

/** Where this Nextcloud's servers are, and their logins. */
const PLACE = '/^(db(host|port|user|password|driveroptions|replica)|(mysql|pgsql)_ssl|redis|memcached?[._]|objectstore)/';

/** What is the host's, whoever has set it. */
const HOSTS = '/^(mail_smtp|mail_sendmail|proxy|trusted_proxies|forwarded_for|overwritecondaddr'
    . '|logfile|updater\.secret|updatechecker)/';

/** What the data is of no use without, and the tenant's own address. */
const NEEDED = '/^(instanceid|secret|passwordsalt|version|installed|dbtype|dbname|dbtableprefix|mysql\.utf8mb4'
    . '|datadirectory|apps_paths|data-fingerprint|encryption[._].*|cipher|trusted_domains|overwrite\.cli\.url)\z/';

/** @param ?list<string> $hostKeys those that the host has set; null if nothing is to go but the place */
function config_text(Nextcloud $nextcloud, ?array $hostKeys): string
{
    $isHosts = fn (string $key): bool => $hostKeys !== null
        && (preg_match(HOSTS, $key) || in_array($key, [...$hostKeys, ...$nextcloud->overlaid], true));
    $stays = fn (string $key): bool => preg_match(NEEDED, $key) || !(preg_match(PLACE, $key) || $isHosts($key));
    $config = array_filter($nextcloud->config, $stays, ARRAY_FILTER_USE_KEY);

    if (!$nextcloud->sqliteFile()) {
        $config = array_replace($config, ['dbhost' => 'localhost', 'dbname' => 'nextcloud', 'dbuser' => '', 'dbpassword' => '']);
    }
    return "<?php\n\$CONFIG = " . var_export($config, true) . ";\n";
}
