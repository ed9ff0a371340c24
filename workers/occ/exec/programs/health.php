// Returns what the health check judges: {freeForConfig, free, installed, maintenance, needsDbUpgrade, cron, web},
// or what it has seen up to an {exception}, or {busy} while it is paused or its code is being changed.
$is_paused = fn (): bool => (int) @file_get_contents('config/.operator-pause') > time();
$is_locked = fn (string $name): bool => ($file = @fopen($name, 'r')) && !flock($file, LOCK_SH | LOCK_NB);
if ($is_paused() || $is_locked('nextcloud-init-sync.lock')) {
    return ['busy' => true];
}

$free_in = fn (string $folder): ?int => ($bytes = @disk_free_space($folder)) === false ? null : (int) $bytes;
$seen = ['freeForConfig' => $free_in('config')];
// On some faults Nextcloud prints a complaint and exits.
$has_returned = false;
ob_start();
register_shutdown_function(function () use (&$seen, &$has_returned): void {
    $fatal = (error_get_last()['type'] ?? 0) & (E_ERROR | E_COMPILE_ERROR) ? error_get_last()['message'] : '';
    $exception = ['message' => $fatal ?: trim((string) ob_get_clean()) ?: 'it exited without a word'];
    $has_returned || fwrite(STDOUT, "\n" . json_encode($seen + compact('exception'), JSON_INVALID_UTF8_SUBSTITUTE) . "\n");
});
// For a Redis that takes the connection and says nothing.
ini_set('default_socket_timeout', '4');

try {
    load_nextcloud();
    $config = OCP\Server::get(OCP\IConfig::class);
    $seen['free'] = $free_in($config->getSystemValue('datadirectory', 'data'));
    $seen['installed'] = (bool) $config->getSystemValue('installed');
    $seen['maintenance'] = (bool) $config->getSystemValue('maintenance');
    $seen['needsDbUpgrade'] = OCP\Util::needUpgrade();
    if ($seen['installed'] && !$seen['maintenance'] && !$seen['needsDbUpgrade']) {
        OCP\Server::get(OCP\ICacheFactory::class)->createLocking('operator')->get('health');
        // Not through IAppConfig, whose cache may outlive the database.
        $rows = OCP\Server::get(OCP\IDBConnection::class)->executeQuery(
            "SELECT configkey, configvalue FROM *PREFIX*appconfig WHERE appid = 'core'"
            . " AND configkey IN ('lastcron', 'installedat', 'backgroundjobs_mode')",
        );
        $core = array_column($rows->fetchAll(), 'configvalue', 'configkey');
        $seen['cron'] = [
            'lastRun' => (int) ($core['lastcron'] ?? 0),
            'installedAt' => (int) ($core['installedat'] ?? 0),
            'mode' => $core['backgroundjobs_mode'] ?? '',
        ];

        // Not status.php, which answers 200 from its caches.
        $web = @stream_socket_client('127.0.0.1:80', $code, $error, 4);
        $web && stream_set_timeout($web, 10) && @fwrite($web, "GET /index.php/login HTTP/1.0\r\nHost: localhost\r\n\r\n");
        $page = $web ? (string) @stream_get_contents($web, 1 << 20) : '';
        $seen['web'] = ['status' => (int) substr($page, 9, 3), 'error' => $error ?: 'it took the connection, and sent nothing'];
    }
} catch (Throwable $error) {
    $seen['exception'] = ['message' => $error->getMessage(), 'classes' => ''];
    for (; $error; $error = $error->getPrevious()) {
        $seen['exception']['classes'] .= ' ' . $error::class;
    }
}
ob_end_clean();
$has_returned = true;
$is_updating = ($seen['needsDbUpgrade'] ?? false) && $is_locked('config/.operator-lock');
return $is_paused() || $is_updating ? ['busy' => true] : $seen;
