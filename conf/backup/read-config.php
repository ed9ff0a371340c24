<?php
// Hands the container `database` what it needs from config.php, as one file for each value.

$CONFIG = [];
require '/nextcloud/config/config.php';

// A server's name may end in a port.
$host = (string) ($CONFIG['dbhost'] ?? '');
$port = ($CONFIG['dbport'] ?? '') ?: (getenv('DATABASE') === 'mysql' ? 3306 : 5432);
$files = [
    'address' => preg_match('/:\d+\z/', $host) ? $host : "$host:$port",
    'name' => $CONFIG['dbname'] ?? '',
    'user' => $CONFIG['dbuser'] ?? '',
    'password' => $CONFIG['dbpassword'] ?? '',
    'after.sql' => '',
];

// A failed upgrade may have removed cached files, which a rollback does not bring back.
$table = ($CONFIG['dbtableprefix'] ?? 'oc_') . 'filecache';
$folder = 'appdata_' . ($CONFIG['instanceid'] ?? '');
if (getenv('IS_ROLLBACK') && preg_match('/^\w+\z/', $table . $folder)) {
    $files['after.sql'] = "DELETE FROM $table WHERE path LIKE '$folder/js/%'"
        . " OR path LIKE '$folder/css/%' OR path LIKE '$folder/appstore/%';\n";
}

foreach ($files as $name => $content) {
    if (file_put_contents("/login/$name", (string) $content) === false) {
        exit(1);
    }
}
