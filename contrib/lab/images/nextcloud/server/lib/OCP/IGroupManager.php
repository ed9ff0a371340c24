<?php
// Groups, for scripts.

namespace OCP;

final class IGroupManager
{
    public function __construct(private readonly \StandIn\Server $server)
    {
    }

    public function groupExists(string $gid): bool
    {
        return $this->server->users->hasGroup($gid);
    }
}
