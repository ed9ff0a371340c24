<?php
// The apps' settings, for scripts.

namespace OCP;

final class IAppConfig
{
    public const VALUE_STRING = 4;

    public function __construct(private readonly \StandIn\Server $server)
    {
    }

    /** Maps each app that has this key to its value. */
    public function searchValues(string $key, bool $lazy = false, ?int $typedAs = null): array
    {
        $rows = array_filter(array_map(fn (array $rows) => $rows[$key] ?? null, $this->server->appConfig->rows()));
        return array_map(
            fn (array $row) => $typedAs === self::VALUE_STRING ? $row['configvalue'] : \StandIn\AppConfig::typed($row),
            $rows,
        );
    }

    public function getValueString(string $app, string $key, string $default = '', bool $lazy = false): string
    {
        return $this->server->appConfig->get($app, $key) ?? $default;
    }

    public function setValueString(string $app, string $key, string $value, bool $lazy = false): bool
    {
        $changes = $this->server->appConfig->get($app, $key) !== $value;
        if ($changes) {
            $this->server->appConfig->set($app, $key, $value, 'string');
        }
        return $changes;
    }

    public function deleteKey(string $app, string $key): void
    {
        $this->server->appConfig->delete($app, $key);
    }
}
