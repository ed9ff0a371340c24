<?php
// AppAPI's list of deploy daemons. None can be registered here.

namespace StandIn\Commands;

use StandIn\Console\Command;
use StandIn\Console\Output;

final class AppApi
{
    #[Command('app_api:daemon:list', '', Command::APPS_LOADED, app: 'app_api')]
    public function daemons(): void
    {
        Output::line('No registered daemon configs.');
    }
}
