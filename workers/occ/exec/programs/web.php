// Reads {htaccess, prelude, proxies, defaultProxies, headers}, and writes what Apache reads for each request.
// Where `proxies` or `headers` is left out, what Nextcloud has counts. Returns {trouble} if it cannot write.
$config = OCP\Server::get(OCP\IConfig::class);
$proxies = $order['proxies'] ?? $config->getSystemValue('trusted_proxies', null) ?? $order['defaultProxies'];
// Whoever names other headers has another kind of proxy, which may rely on the image's use of X-Real-IP.
$headers = $order['headers'] ?? $config->getSystemValue('forwarded_for_headers', null) ?? ['HTTP_X_FORWARDED_FOR'];
$facts = [
    'proxies' => array_values(array_filter((array) $proxies, is_string(...))),
    'forwardedFor' => $headers === ['HTTP_X_FORWARDED_FOR'],
];

$files = [
    '.operator.json' => json_encode($facts),
    '.operator-changed' => microtime(),
    '.operator.php' => $order['prelude'],
    '.htaccess' => $order['htaccess'],
];
foreach ($files as $name => $text) {
    $draft = '/var/www/.operator.new';
    if (@file_put_contents($draft, $text) !== strlen($text) || !@chmod($draft, 0644) || !@rename($draft, "/var/www/$name")) {
        return ['trouble' => error_get_last()['message'] ?? 'the volume is full'];
    }
}
return [];
