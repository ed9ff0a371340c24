<?php
// occ user:* and group:*.

namespace StandIn\Commands;

use StandIn\Console\Command;
use StandIn\Console\Input;
use StandIn\Console\Output;
use StandIn\Refusal;
use StandIn\Server;

final class Users
{
    public function __construct(private readonly Server $server)
    {
    }

    #[Command(
        'user:add',
        '[--password-from-env] [--generate-password] [--display-name [DISPLAY-NAME]] [-g|--group [GROUP]] '
        . '[--email EMAIL] [--] <uid>',
    )]
    public function add(Input $input): void
    {
        [$uid] = $input->arguments;
        $users = $this->server->users;
        if ($users->find($uid)) {
            throw new Refusal("The account \"$uid\" already exists.");
        }
        $password = match (true) {
            $input->has('password-from-env') => $this->passwordFromEnvironment(),
            $input->has('generate-password') => bin2hex(random_bytes(16)),
            default => throw new Refusal(
                'Interactive input or --password-from-env or --generate-password is needed for setting a password!',
            ),
        };
        $displayName = $input->option('display-name') ?: null;
        $users->create($uid, $password, $displayName);
        Output::line("The account \"$uid\" was created successfully");
        if ($displayName !== null) {
            Output::line("Display name set to \"$displayName\"");
        }
        foreach (array_filter($input->values('group')) as $group) {
            if (!$users->hasGroup($group)) {
                Output::line("Created group \"$group\"");
            }
            $users->join($uid, $group);
            Output::line("Account \"$uid\" added to group \"$group\"");
        }
        $users->setSetting($uid, 'settings', 'email', $input->option('email'));
    }

    #[Command('user:resetpassword', '[--password-from-env] [--] <user>')]
    public function resetPassword(Input $input): void
    {
        [$name] = $input->arguments;
        $user = $this->server->users->find($name) ?? throw new Refusal('User does not exist');
        if (!$input->has('password-from-env')) {
            throw new Refusal('Interactive input or --password-from-env is needed for entering a new password!');
        }
        $this->server->users->setPassword($user, $this->passwordFromEnvironment());
        Output::line("Successfully reset password for $name");
    }

    #[Command('user:delete', '<uid>')]
    public function delete(Input $input): void
    {
        $user = $this->server->users->find($input->arguments[0]);
        if ($user) {
            $this->server->users->delete($user['uid']);
        }
        Output::line($user ? 'The specified user was deleted' : 'User does not exist');
    }

    #[Command('user:list', '[--output [OUTPUT]]')]
    public function list(Input $input): void
    {
        Output::value($this->server->users->all(), $input->option('output'));
    }

    #[Command('user:info', '[--output [OUTPUT]] [--] <user>')]
    public function info(Input $input): void
    {
        $users = $this->server->users;
        ['uid' => $uid, 'displayname' => $displayName] = $users->find($input->arguments[0])
            ?? throw new Refusal('user not found');
        $seen = fn (string $key) => ($time = $users->setting($uid, 'login', $key)) ? date(DATE_ATOM, $time) : 'never';
        $used = $this->server->files->used($uid);
        $free = (int) disk_free_space($this->server->config->get('datadirectory'));
        Output::value([
            'user_id' => $uid,
            'display_name' => $displayName,
            'email' => $users->setting($uid, 'settings', 'email') ?? '',
            'cloud_id' => "$uid@" . str_replace('https://', '', $this->server->config->get('overwrite.cli.url', '')),
            'enabled' => true,
            'groups' => $users->groupsOf($uid),
            'quota' => $users->setting($uid, 'files', 'quota')
                ?? $this->server->appConfig->get('files', 'default_quota') ?? 'none',
            'storage' => ['free' => $free, 'used' => $used, 'total' => $free + $used, 'relative' => 0, 'quota' => -3],
            'first_seen' => $seen('firstLogin'),
            'last_seen' => $seen('lastLogin'),
            'user_directory' => $this->server->files->home($uid),
            'backend' => 'Database',
        ], $input->option('output'));
    }

    #[Command(
        'user:setting',
        '[--output [OUTPUT]] [--default-value DEFAULT-VALUE] [--delete] [--] <uid> [<app> [<key> [<value>]]]',
    )]
    public function setting(Input $input): void
    {
        [$name, $app, $key, $value] = array_pad($input->arguments, 4, null);
        $users = $this->server->users;
        ['uid' => $uid, 'displayname' => $displayName] = $users->find($name)
            ?? throw new Refusal("The user \"$name\" does not exist.");
        if ($key === null) {
            $settings = $users->settings($uid);
            $settings = $app === null ? $settings : array_intersect_key($settings, [$app => true]);
            $settings['settings']['display_name'] = $displayName;
            Output::value($settings, $input->option('output'));
        } elseif ($value !== null || $input->has('delete')) {
            $users->setSetting($uid, $app, $key, $value);
        } else {
            Output::line($users->setting($uid, $app, $key) ?? $input->option('default-value')
                ?? throw new Refusal("The setting does not exist for user \"$uid\"."));
        }
    }

    /** The stand-in only keeps an app password. It logs nobody in with one. */
    #[Command('user:auth-tokens:add', '[--] <user>')]
    public function addToken(Input $input): void
    {
        $user = $this->server->users->find($input->arguments[0]) ?? throw new Refusal('Account does not exist');
        $this->server->database->insert('oc_authtoken', ['uid' => $user['uid'], 'name' => 'cli']);
        Output::line('app password:', bin2hex(random_bytes(36)));
    }

    #[Command('group:add', '[--display-name DISPLAY-NAME] [--] <groupid>')]
    public function addGroup(Input $input): void
    {
        [$group] = $input->arguments;
        if ($this->server->users->hasGroup($group)) {
            throw new Refusal("Group \"$group\" already exists.");
        }
        (new \OCP\IGroupManager($this->server))->createGroup($group)->setDisplayName($input->option('display-name') ?? '');
        Output::line("Created group \"$group\"");
    }

    #[Command('group:delete', '<groupid>')]
    public function deleteGroup(Input $input): void
    {
        [$group] = $input->arguments;
        if ($group === 'admin') {
            throw new Refusal("Group \"$group\" could not be deleted.");
        }
        if (!$this->server->users->hasGroup($group)) {
            throw new Refusal("Group \"$group\" does not exist.");
        }
        $this->server->users->deleteGroup($group);
        $this->server->apps->forgetGroup($group);
        Output::line("Group \"$group\" was removed");
    }

    #[Command('group:adduser', '<group> <user>')]
    public function addToGroup(Input $input): void
    {
        [$group, $name] = $input->arguments;
        $users = $this->server->users;
        if (!$users->hasGroup($group)) {
            throw new Refusal('group not found');
        }
        $users->join($users->find($name)['uid'] ?? throw new Refusal('user not found'), $group);
    }

    private function passwordFromEnvironment(): string
    {
        $password = getenv('NC_PASS') ?: getenv('OC_PASS')
            ?: throw new Refusal('--password-from-env given, but NC_PASS/OC_PASS is empty!');
        if (strlen($password) < 10 && $this->server->apps->isEnabled('password_policy')) {
            throw new Refusal('Password needs to be at least 10 characters long.');
        }
        return $password;
    }
}
