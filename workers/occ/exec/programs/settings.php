// Reads {system, defaults, apps}, where a null deletes a key, and a default is for a system key that is
// absent. Returns {refused}: the [app, key] of each value that cannot be stored as plain text.
$config = OCP\Server::get(OCP\IConfig::class);
$refused = [];
foreach ($order['apps'] ?? [] as $app => $values) {
    foreach ($values as $key => $value) {
        try {
            $value === null ? $config->deleteAppValue($app, $key) : $config->setAppValue($app, $key, $value);
        } catch (Exception) {
            $refused[] = [(string) $app, (string) $key];
        }
    }
}
// This has conf/web/prelude.php drop what the web server has cached.
@file_put_contents('/var/www/.operator-changed', microtime());

$system = $order['system'] ?? [];
foreach ($order['defaults'] ?? [] as $key => $value) {
    $present = array_key_exists($key, $system) ? $system[$key] : $config->getSystemValue($key, null);
    if ($present === null) {
        $system[$key] = $value;
    }
}
$config->setSystemValues($system);
return ['refused' => $refused];
