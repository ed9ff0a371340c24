// Reads {groups: [{id, displayName}]}, and makes or renames each.
OCP\Server::get(OCP\App\IAppManager::class)->loadApps() || throw new Exception('Nextcloud is in maintenance mode');
$groups = OCP\Server::get(OCP\IGroupManager::class);
foreach ($order['groups'] as $wanted) {
    $group = $groups->createGroup($wanted['id']) ?? throw new Exception("The group $wanted[id] cannot be made");
    $name = $wanted['displayName'] ?? $group->getDisplayName();
    if ($name !== $group->getDisplayName() && !$group->setDisplayName($name)) {
        throw new Exception("The group $wanted[id] cannot be renamed, as when it comes from LDAP; remove its displayName");
    }
}
return [];
