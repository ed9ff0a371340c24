<?php
// occ, without its change of user.

require_once __DIR__ . '/lib/base.php';

$words = array_slice($_SERVER['argv'], 1);
exit(StandIn\Console\Startup::run(
    fn (StandIn\Server $server) => (new StandIn\Console\Application($server))->load($words)->run($words),
));
