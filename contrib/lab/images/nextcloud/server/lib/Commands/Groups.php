<?php
// The occ commands that show groups.

namespace StandIn\Commands;

use StandIn\Console\Command;
use StandIn\Console\Input;
use StandIn\Console\Output;
use StandIn\Refusal;
use StandIn\Server;

final class Groups
{
    public function __construct(private readonly Server $server)
    {
    }

    #[Command('group:info', '[--output [OUTPUT]] [--] <groupid>')]
    public function info(Input $input): void
    {
        [$gid] = $input->arguments;
        $group = $this->server->database->select('oc_groups', ['gid' => $gid])[0]
            ?? throw new Refusal("Group \"$gid\" does not exist.");
        Output::value(
            ['groupID' => $gid, 'displayName' => $group['displayname'], 'backends' => ['Database']],
            $input->option('output'),
        );
    }

    #[Command('group:list', '[-i|--info] [--output [OUTPUT]]')]
    public function list(Input $input): void
    {
        $groups = [];
        foreach ($this->server->database->select('oc_groups') as ['gid' => $gid, 'displayname' => $name]) {
            $users = array_column($this->server->database->select('oc_group_user', ['gid' => $gid]), 'uid');
            $groups[$gid] = $input->has('info')
                ? ['displayName' => $name, 'backends' => ['Database'], 'users' => $users]
                : $users;
        }
        ksort($groups, SORT_STRING);
        Output::value($groups, $input->option('output'));
    }
}
