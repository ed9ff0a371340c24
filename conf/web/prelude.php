<?php
// Written by nextcloud-operator. Apache runs it before each request.
(static function (): void {
    $facts = json_decode((string) @file_get_contents(__DIR__ . '/.operator.json'), true);
    $bits = static fn (string $address): string =>
        implode(array_map(fn (int $byte): string => sprintf('%08b', $byte), unpack('C*', (string) inet_pton($address))));
    $is_within = static function (string $address, string $range) use ($bits): bool {
        [$network, $length] = explode('/', $range) + [1 => '128'];
        [$address, $network] = [$bits($address), $bits($network)];
        return strlen($address) === strlen($network) && strncmp($address, $network, (int) $length) === 0;
    };

    // Nextcloud follows X-Forwarded-For to the first address that it does not trust. If there is none, as
    // for a client in a private range, it takes REMOTE_ADDR. So that then becomes what the proxy has seen.
    if (isset($facts['proxies'], $_SERVER['OPERATOR_PEER'])) {
        $is_trusted = static fn (string $address): bool => inet_pton($address)
            && array_filter($facts['proxies'], fn (string $range): bool => $is_within($address, $range));
        $peer = $_SERVER['OPERATOR_PEER'];
        $seen = trim(substr((string) strrchr(',' . ($_SERVER['HTTP_X_FORWARDED_FOR'] ?? ''), ','), 1));
        if (!$is_trusted($peer)) {
            $_SERVER['REMOTE_ADDR'] = $peer;
        } elseif ($facts['forwardedFor']) {
            $_SERVER['REMOTE_ADDR'] = $is_trusted($seen) ? $seen : $peer;
        }
    }

    // Nextcloud keeps the apps' settings in memory that occ cannot reach, and without Redis more of what we set.
    $changed = @file_get_contents(__DIR__ . '/.operator-changed');
    if (function_exists('apcu_fetch') && apcu_enabled() && apcu_fetch('operator') !== $changed) {
        apcu_delete(new APCUIterator('#/(OC.AppConfig$|theming-|imagePath-|groupDisplayName|richdocuments(discovery|capabilities)$)#'));
        apcu_store('operator', $changed);
    }
})();
