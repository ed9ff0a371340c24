<?php
// Accounts, their groups and their settings. A name is found whatever its case.

namespace StandIn;

final class Users
{
    public function __construct(private readonly Database $database, private readonly Files $files)
    {
    }

    public function find(string $name): ?array
    {
        return $this->database->select('oc_users', ['uid_lower' => strtolower($name)])[0] ?? null;
    }

    /** Maps id to display name. */
    public function all(): array
    {
        $names = array_column($this->database->select('oc_users'), 'displayname', 'uid');
        ksort($names, SORT_STRING | SORT_FLAG_CASE);
        return $names;
    }

    public function create(string $uid, string $password, ?string $displayName = null): void
    {
        $problem = match (true) {
            (bool) preg_match('/[^a-zA-Z0-9 _.@\'-]/', $uid) => 'Only the following characters are allowed in an '
                . 'Login: "a-z", "A-Z", "0-9", spaces and "_.@-\'"',
            trim($uid) === '' => 'A valid Login must be provided',
            trim($uid) !== $uid => 'Login contains whitespace at the beginning or at the end',
            trim($uid, '.') === '' => 'Login must not consist of dots only',
            strlen($uid) > 64 => 'Login is too long',
            file_exists($this->files->home($uid)) => 'Login is invalid because files already exist for this user',
            $this->find($uid) !== null => 'The Login is already being used',
            default => null,
        };
        if ($problem !== null) {
            throw new Refusal($problem);
        }
        $this->setPassword(['uid' => $uid, 'displayname' => $displayName ?? $uid], $password);
    }

    public function setPassword(array $user, string $password): void
    {
        // The lowest cost, as the stand-in guards nothing and tests log in often.
        $hash = password_hash(hash('sha256', $password), PASSWORD_BCRYPT, ['cost' => 4]);
        $this->database->put('oc_users', ['uid_lower' => strtolower($user['uid'])], ['password' => $hash] + $user);
    }

    public function delete(string $uid): void
    {
        $this->files->deleteHome($uid);
        $this->database->delete('oc_group_user', ['uid' => $uid]);
        $this->database->delete('oc_preferences', ['userid' => $uid]);
        $this->database->delete('oc_users', ['uid' => $uid]);
    }

    /** Returns the account's id, or null. The first login makes its home. */
    public function logIn(string $name, string $password): ?string
    {
        $user = $this->find($name);
        if ($user === null || !password_verify(hash('sha256', $password), $user['password'])) {
            return null;
        }
        $uid = $user['uid'];
        $now = time();
        if ($this->setting($uid, 'login', 'firstLogin') === null) {
            $this->files->open($uid);
            $this->setSetting($uid, 'login', 'firstLogin', (string) $now);
        }
        if ($now - (int) $this->setting($uid, 'login', 'lastLogin') > 60) {
            $this->setSetting($uid, 'login', 'lastLogin', (string) $now);
        }
        return $uid;
    }

    public function hasGroup(string $group): bool
    {
        return (bool) $this->database->select('oc_groups', ['gid' => $group]);
    }

    public function addGroup(string $group): void
    {
        $this->database->ensure('oc_groups', ['gid' => $group], ['displayname' => $group]);
    }

    public function deleteGroup(string $group): void
    {
        $this->database->delete('oc_group_user', ['gid' => $group]);
        $this->database->delete('oc_groups', ['gid' => $group]);
    }

    /** Creates the group if need be. */
    public function join(string $uid, string $group): void
    {
        $this->addGroup($group);
        $this->database->put('oc_group_user', ['gid' => $group, 'uid' => $uid]);
    }

    public function groupsOf(string $uid): array
    {
        return array_column($this->database->select('oc_group_user', ['uid' => $uid]), 'gid');
    }

    /** Maps app, then key, to value. */
    public function settings(string $uid): array
    {
        $settings = [];
        foreach ($this->database->select('oc_preferences', ['userid' => $uid]) as $row) {
            $settings[$row['appid']][$row['configkey']] = $row['configvalue'];
        }
        return $settings;
    }

    public function setting(string $uid, string $app, string $key): ?string
    {
        return $this->settings($uid)[$app][$key] ?? null;
    }

    /** Null deletes the setting. */
    public function setSetting(string $uid, string $app, string $key, ?string $value): void
    {
        if ([$app, $key] === ['settings', 'email']) {
            $value = strtolower(trim($value ?? '')) ?: null;
        }
        $where = ['userid' => $uid, 'appid' => $app, 'configkey' => $key];
        if ($value === null) {
            $this->database->delete('oc_preferences', $where);
        } else {
            $this->database->put('oc_preferences', $where, ['configvalue' => $value]);
        }
    }
}
