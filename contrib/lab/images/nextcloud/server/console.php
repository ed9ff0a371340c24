<?php
// occ, without its change of user.

require_once __DIR__ . '/lib/base.php';

exit(StandIn\Console\Startup::run(
    fn (StandIn\Server $server) => (new StandIn\Console\Application($server))->run(array_slice($argv, 1)),
));
