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

    public function get(string $gid): ?IGroup
    {
        return $this->groupExists($gid) ? new IGroup($this->server, $gid) : null;
    }

    /** A group that exists is returned as it is. */
    public function createGroup(string $gid): ?IGroup
    {
        if ($gid !== '') {
            $this->server->users->addGroup($gid);
        }
        return $this->get($gid);
    }
}
