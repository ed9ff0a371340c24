<?php
// Empties the instance's Redis, whose caches, locks and sessions belong to the replaced data.
// With the argument `count`, it only prints Redis's answer to how many keys it has.

function give_up(string $cause): never
{
    fwrite(STDERR, $cause);
    exit(1);
}

/** @param resource $server */
function command($server, string ...$words): string
{
    $parts = array_map(fn (string $word): string => '$' . strlen($word) . "\r\n$word\r\n", $words);
    fwrite($server, '*' . count($words) . "\r\n" . implode($parts));
    $answer = trim((string) fgets($server));
    if (!preg_match('/^[+:]/', $answer)) {
        give_up("$words[0]: " . ($answer ?: 'no answer'));
    }
    return $answer;
}

$CONFIG = [];
require '/nextcloud/config/config.php';
$redis = $CONFIG['redis'] ?? [];
if (getenv('REDIS_HOST')) {
    $redis = ['host' => getenv('REDIS_HOST'), 'port' => getenv('REDIS_HOST_PORT'), 'password' => getenv('REDIS_HOST_PASSWORD')]
        + array_filter(['user' => getenv('REDIS_HOST_USER')]) + $redis;
}
if (empty($redis['host'])) {
    exit(0);
}

$authority = '/operator-redis/ca.crt';
$tls = stream_context_create(['ssl' => is_file($authority) ? ['cafile' => $authority] : []]);
$server = @stream_socket_client($redis['host'] . ':' . (($redis['port'] ?? 0) ?: 6379), $code, $cause, 10, context: $tls);
if (!$server) {
    // A managed one keeps nothing while it is stopped.
    $connection_refused = 111;
    getenv('REDIS') === 'managed' && $code === $connection_refused ? exit(0) : give_up($cause ?: 'its certificate was refused');
}
if (($redis['password'] ?? '') != '') {
    command($server, 'AUTH', ...(empty($redis['user']) ? [] : [$redis['user']]), ...[$redis['password']]);
}
if (!empty($redis['dbindex'])) {
    command($server, 'SELECT', (string) $redis['dbindex']);
}
isset($argv[1]) ? print(command($server, 'DBSIZE')) : command($server, 'FLUSHDB');
