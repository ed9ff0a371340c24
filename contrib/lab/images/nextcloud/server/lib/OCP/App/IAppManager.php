<?php
// Apps, for scripts. The stand-in's have no code to load.

namespace OCP\App;

final class IAppManager
{
    public function __construct(private readonly \StandIn\Server $server)
    {
    }

    public function loadApps(): bool
    {
        return !$this->server->inMaintenance();
    }

    public function getAllAppsInAppsFolders(): array
    {
        return array_keys($this->server->apps->onDisk());
    }

    public function getAppInstalledVersions(): array
    {
        $ids = $this->getAllAppsInAppsFolders();
        return array_filter(array_combine($ids, array_map($this->server->apps->installedVersion(...), $ids)));
    }

    public function getAppPath(string $appId): string
    {
        return $this->server->apps->find($appId)->folder;
    }

    public function isShipped(string $appId): bool
    {
        return $this->server->apps->isShipped($appId);
    }

    public function getAppInfo(string $appId): ?array
    {
        $app = $this->server->apps->find($appId);
        return $app ? ['id' => $appId, 'version' => $app->version] : null;
    }

    /** Also the shipped ones, and those that were enabled by force. */
    public function getIncompatibleApps(string $version): array
    {
        $unfit = array_filter($this->server->apps->enabled(), fn (\StandIn\App $app) => !$app->fits((int) $version));
        return array_map($this->getAppInfo(...), array_keys($unfit));
    }
}
