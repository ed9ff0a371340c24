<?php
// Apps, for scripts. The stand-in's have no code to load.

namespace OCP\App;

final class IAppManager
{
    public function __construct(private readonly \StandIn\Server $server)
    {
    }

    public function loadApps(): bool
    {
        return !$this->server->inMaintenance();
    }
}
