// Returns {users, activeUsers, files, bytes}, from the database alone. docs/health.md says what counts.
OCP\Server::get(OCP\App\IAppManager::class)->loadApps() || throw new Exception('Nextcloud is in maintenance mode');
$database = OCP\Server::get(OCP\IDBConnection::class);
$rows = fn (string $sql, array $values = []): array => $database->executeQuery($sql, $values)->fetchAll();

$logins = $rows("SELECT configvalue FROM *PREFIX*preferences WHERE appid = 'login' AND configkey = 'lastLogin'");
$usage = [
    // Of LDAP's accounts, those that Nextcloud knows, for which it need not ask that server.
    'users' => OCP\Server::get(OCP\IUserManager::class)->countUsersTotal(0, true),
    'activeUsers' => count(array_filter($logins, fn (array $row): bool => (int) $row['configvalue'] > time() - 30 * 86400)),
    'files' => 0,
    'bytes' => 0,
];

$add = function (string $sql_for_storages, array $folders) use ($rows, &$usage): void {
    $paths = implode(' OR ', array_fill(0, count($folders), 'path LIKE ?'));
    // As a list, since MySQL would run a subquery with a UNION once for each file.
    $storages = array_map(intval(...), array_column($rows($sql_for_storages), 'storage_id'));
    foreach (array_chunk($storages, 500) as $some) {
        [$sum] = $rows(
            'SELECT COUNT(*) AS files, SUM(CASE WHEN size > 0 THEN size ELSE 0 END) AS bytes FROM *PREFIX*filecache'
            . ' WHERE storage IN (' . implode(', ', $some) . ") AND ($paths)"
            . " AND mimetype NOT IN (SELECT id FROM *PREFIX*mimetypes WHERE mimetype = 'httpd/unix-directory')",
            array_map(fn (string $folder): string => "$folder/%", $folders),
        );
        $usage['files'] += (int) $sum['files'];
        $usage['bytes'] += (int) $sum['bytes'];
    }
};

// The id of a home is hashed if the account's is long, as it is with OpenID Connect. Its mount still tells.
$add(
    "SELECT storage_id FROM *PREFIX*mounts WHERE mount_provider_class LIKE '%HomeMountProvider'"
    . " UNION SELECT numeric_id FROM *PREFIX*storages WHERE id LIKE 'home::%' OR id LIKE 'object::user:%'",
    ['files', 'files_versions', 'files_trashbin/files', 'files_trashbin/versions'],
);
// A team folder has a storage of its own. Older ones share a folder in the root storage.
if ($database->tableExists('group_folders')) {
    $add('SELECT DISTINCT storage_id FROM *PREFIX*group_folders', ['files', 'versions', 'trash', '__groupfolders']);
}
return $usage;
