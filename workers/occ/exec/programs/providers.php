// Retires, renames and brings back providers of user_oidc, which occ cannot do without changing
// the id that accounts are made from. Reads {retire, keep, name}; returns {providers} as they are then.
$database = OCP\Server::get(OCP\IDBConnection::class);
$settings = OCP\Server::get(OCP\IAppConfig::class);
$table = '*PREFIX*user_oidc_providers';
$rows = fn (): array => !$database->tableExists('user_oidc_providers') ? []
    : array_column($database->executeQuery("SELECT * FROM $table")->fetchAll(), null, 'id');
$active = $rows();
$retired = json_decode($settings->getValueString('user_oidc', 'operator_retired', '[]'), true);
$retired = array_diff_key($retired, $active);

if ($order) {
    $database->beginTransaction();
    $log_out = 'DELETE FROM *PREFIX*authtoken WHERE uid IN (SELECT user_id FROM *PREFIX*user_oidc';
    foreach ($order['retire'] as $id) {
        $retired[$id] = ['client_secret' => ''] + $active[$id];
        $database->executeStatement("DELETE FROM $table WHERE id = ?", [$id]);
        // An account does not say which provider it is from. Only a session does.
        $database->executeStatement("{$log_out}_sessions WHERE provider_id = ?)", [$id]);
        if (!$rows()) {
            $database->executeStatement("$log_out)");
        }
    }
    if (isset($order['keep'])) {
        $id = $order['keep'];
        $row = ['identifier' => $order['name']] + ($retired[$id] ?? $active[$id]);
        $columns = implode(', ', array_keys($row));
        $marks = implode(', ', array_fill(0, count($row), '?'));
        $database->executeStatement("DELETE FROM $table WHERE id = ?", [$id]);
        $database->executeStatement("INSERT INTO $table ($columns) VALUES ($marks)", array_values($row));
        unset($retired[$id]);
    }
    $settings->setValueString('user_oidc', 'operator_retired', json_encode($retired));
    $database->commit();
}

$providers = [];
foreach ($rows() + $retired as $id => $row) {
    $setting = fn (string $key): string
        => $settings->getValueString('user_oidc', "provider-$id-$key", lazy: true);
    $providers[] = [
        'id' => $id,
        'providerName' => $row['identifier'],
        'clientId' => $row['client_id'],
        'discoveryUri' => $row['discovery_endpoint'],
        'retired' => isset($retired[$id]),
        'nameInAccounts' => $setting('uniqueUid') === '0' && $setting('providerBasedId') === '1',
    ];
}
return ['providers' => $providers];
