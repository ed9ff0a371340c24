<?php
// The system settings, for scripts.

namespace OCP;

final class IConfig
{
    public function __construct(private readonly \StandIn\Server $server)
    {
    }

    public function getSystemValue(string $key, mixed $default = ''): mixed
    {
        return $this->server->config->get($key, $default);
    }
}
