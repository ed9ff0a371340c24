<?php
// Accounts, for scripts.

namespace OCP;

final class IUserManager
{
    public function __construct(private readonly \StandIn\Server $server)
    {
    }

    public function countUsersTotal(int $limit = 0, bool $onlyMappedUsers = false): int
    {
        return count($this->server->users->all());
    }
}
