<?php
// A group, for scripts.

namespace OCP;

final class IGroup
{
    public function __construct(private readonly \StandIn\Server $server, private readonly string $gid)
    {
    }

    public function getDisplayName(): string
    {
        return $this->server->database->select('oc_groups', ['gid' => $this->gid])[0]['displayname'];
    }

    public function setDisplayName(string $displayName): bool
    {
        if (trim($displayName) === '') {
            return false;
        }
        $this->server->database->update('oc_groups', ['gid' => $this->gid], ['displayname' => trim($displayName)]);
        return true;
    }
}
