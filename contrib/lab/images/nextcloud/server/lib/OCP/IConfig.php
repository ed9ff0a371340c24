<?php
// The settings, for scripts.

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

    /** A null deletes its key. */
    public function setSystemValues(array $configs): void
    {
        $this->server->config->set($configs);
    }

    /** It cannot change a value that has a type. */
    public function setAppValue(string $appName, string $key, string $value): void
    {
        $old = $this->server->appConfig->row($appName, $key);
        if ($old === null || $old['type'] === 'mixed') {
            $this->server->appConfig->set($appName, $key, $value, sensitive: !empty($old['is_sensitive']));
        } elseif ($value !== $old['configvalue']) {
            throw new \DomainException("conflict between new type (mixed) and old type ({$old['type']})");
        }
    }

    public function deleteAppValue(string $appName, string $key): void
    {
        $this->server->appConfig->delete($appName, $key);
    }
}
