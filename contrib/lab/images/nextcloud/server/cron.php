<?php
// The background jobs. There are none, but a run leaves the traces that a real one leaves.

require __DIR__ . '/lib/base.php';

exit(StandIn\Console\Startup::run(function (StandIn\Server $server): int {
    if (!$server->isInstalled()) {
        file_put_contents("$server->root/data/nextcloud.log", "Not installed\n", FILE_APPEND);
        echo "Exception: Not installed\n";
        return 1;
    }
    if (!$server->inMaintenance() && !$server->needsUpgrade()) {
        $server->appConfig->set('core', 'backgroundjobs_mode', 'cron');
        $server->appConfig->set('core', 'lastcron', (string) time(), 'integer');
    }
    return 0;
}));
