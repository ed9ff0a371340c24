<?php
// Put here by nextcloud-operator, which pauses users and cron for a moment during a backup.
//
// .operator-pause holds the time until which web requests and cron.php find Nextcloud in
// maintenance mode. Nextcloud never writes an NC_ variable back to config.php, so the pause ends by
// itself. Whatever may write holds a shared lock, by which a backup waits for it to end.

(static function (): void {
    $method = $_SERVER['REQUEST_METHOD'] ?? '';
    $is_cron = basename($_SERVER['SCRIPT_FILENAME'] ?? '') === 'cron.php';
    if ((PHP_SAPI === 'cli' && !$is_cron) || isset($GLOBALS['operator_pause_lock'])) {
        return;
    }
    $lasts = static fn (string $name): bool =>
        file_exists(__DIR__ . "/$name") && (int) @file_get_contents(__DIR__ . "/$name") > time();
    $is_paused = static fn (): bool => $lasts('.operator-pause') || ($is_cron && $lasts('.operator-cron-pause'));
    $kind = match (true) {
        $is_cron => 'cron',
        in_array($method, ['GET', 'HEAD', 'OPTIONS', 'PROPFIND', 'REPORT', 'SEARCH'], true) => null,
        $method !== 'PUT' => 'change',
        // A chunk is nobody's file until a MOVE puts the chunks together.
        str_starts_with($_SERVER['REQUEST_URI'] ?? '', '/remote.php/dav/uploads/') => null,
        default => 'upload',
    };

    $lock = $kind && !$is_paused() ? @fopen(__DIR__ . "/.operator-$kind.lock", 'c+e') : false;
    if ($lock) {
        flock($lock, LOCK_SH);
    }
    // Asked with the lock held: a pause that begins later waits for this request.
    if ($is_paused()) {
        putenv('NC_maintenance=1');
    } elseif ($kind) {
        $GLOBALS['operator_pause_lock'] = $lock;
        register_shutdown_function(static function (): void {
            if (file_exists(__DIR__ . '/.operator-pause')) {
                @touch(__DIR__ . '/.operator-written');
            }
        });
    }
})();
