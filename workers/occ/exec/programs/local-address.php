// Whether Nextcloud refuses to call a URL because it leads to a local address. Reads {url}; returns
// {refused}. It only asks DNS, and a name that is unknown there is not refused.
$validator = OCP\Server::get(OCP\Security\IRemoteHostValidator::class);
$host = (string) parse_url($order['url'], PHP_URL_HOST);
if (!$validator->isValid($host)) {
    return ['refused' => true];
}
$records = filter_var(trim($host, '[]'), FILTER_VALIDATE_IP) ? [] : @dns_get_record("$host.", DNS_A | DNS_AAAA);
$addresses = [...array_column($records ?: [], 'ip'), ...array_column($records ?: [], 'ipv6')];
return ['refused' => in_array(false, array_map($validator->isValid(...), $addresses), true)];
