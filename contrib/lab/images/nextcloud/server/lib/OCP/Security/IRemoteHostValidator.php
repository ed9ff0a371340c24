<?php
// Whether Nextcloud may call a host. It judges the name or address as written, and resolves nothing.

namespace OCP\Security;

final class IRemoteHostValidator
{
    public function __construct(private readonly \StandIn\Server $server)
    {
    }

    public function isValid(string $host): bool
    {
        if ($this->server->config->get('allow_local_remote_servers')) {
            return true;
        }
        $host = trim(strtolower($host), '[]');
        if (filter_var($host, FILTER_VALIDATE_IP)) {
            return (bool) filter_var($host, FILTER_VALIDATE_IP, FILTER_FLAG_NO_PRIV_RANGE | FILTER_FLAG_NO_RES_RANGE);
        }
        return !preg_match('/^[^.]*$|\.(local|localhost|intranet|internal|private|corp|home|lan)$/', $host);
    }
}
