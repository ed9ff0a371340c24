<?php
// Which apps are on disk, in the store and enabled.

namespace StandIn;

final class Apps
{
    private const STORE = '/usr/share/app-store';

    /** Maps the release's apps to their kind in apps.txt. */
    private readonly array $kinds;

    public function __construct(private readonly Server $server)
    {
        $this->kinds = parse_ini_file("$server->root/shipped.ini");
    }

    public function find(string $id): ?App
    {
        return App::in("{$this->server->root}/apps", $id) ?? App::in("{$this->server->root}/custom_apps", $id);
    }

    /** @return array<string, App> sorted by id */
    public function onDisk(): array
    {
        $ids = array_map(basename(...), glob("{$this->server->root}/{apps,custom_apps}/*", GLOB_BRACE));
        sort($ids);
        return array_filter(array_combine($ids, array_map($this->find(...), $ids)));
    }

    /** @return array<string, App> */
    public function enabled(): array
    {
        return array_filter($this->onDisk(), $this->isEnabled(...), ARRAY_FILTER_USE_KEY);
    }

    /** @return array<string, App> the enabled apps whose code is of another version than their data */
    public function outdated(): array
    {
        return array_filter(
            $this->enabled(),
            fn (App $app, string $id) => version_compare($app->version, $this->installedVersion($id) ?? '0', '!='),
            ARRAY_FILTER_USE_BOTH,
        );
    }

    public function isShipped(string $id): bool
    {
        return in_array($this->kinds[$id] ?? null, ['always', 'on', 'off'], true);
    }

    public function isAlwaysEnabled(string $id): bool
    {
        return ($this->kinds[$id] ?? null) === 'always';
    }

    public function isEnabled(string $id): bool
    {
        return ($this->server->appConfig->get($id, 'enabled') ?? 'no') !== 'no';
    }

    public function isCompatible(string $id): bool
    {
        return $this->find($id)->fits($this->server->major())
            || in_array($id, $this->server->config->get('app_install_overwrite', []), true);
    }

    public function installedVersion(string $id): ?string
    {
        return $this->server->appConfig->get($id, 'installed_version');
    }

    public function enable(string $id, array $groups = [], bool $force = false): void
    {
        if ($force) {
            $forced = $this->server->config->get('app_install_overwrite', []);
            $this->server->config->set(['app_install_overwrite' => array_unique([...$forced, $id])]);
        }
        if (!$this->isCompatible($id)) {
            throw new Refusal(
                "App \"$id\" cannot be installed because it is not compatible with this version of the server.",
            );
        }
        $this->migrate($id);
        $this->server->appConfig->set($id, 'enabled', $groups ? json_encode($groups) : 'yes');
    }

    public function enableDefaults(): void
    {
        foreach (array_keys(array_intersect($this->kinds, ['always', 'on'])) as $id) {
            if ($this->installedVersion($id) === null) {
                $this->enable($id);
            }
        }
    }

    public function disable(string $id): void
    {
        $this->server->appConfig->set($id, 'enabled', 'no');
    }

    /** An app that was limited to this group alone is disabled. */
    public function forgetGroup(string $group): void
    {
        foreach (array_keys($this->enabled()) as $id) {
            $limit = json_decode($this->server->appConfig->get($id, 'enabled')) ?? [];
            if (in_array($group, $limit, true)) {
                $rest = array_values(array_diff($limit, [$group]));
                $rest ? $this->enable($id, $rest) : $this->disable($id);
            }
        }
    }

    /** Brings an app's data to the version of its code. */
    public function migrate(string $id): void
    {
        $this->server->database->createTables($id);
        foreach ($this->find($id)->migrations() as $version => $file) {
            $key = ['app' => $id, 'version' => $version];
            if (!$this->server->database->select('oc_migrations', $key)) {
                self::runMigration($file, "migration $version for app $id");
                $this->server->database->insert('oc_migrations', $key);
            }
        }
        $this->server->appConfig->set($id, 'installed_version', $this->find($id)->version);
    }

    public function download(string $id): void
    {
        $app = $this->inStore($id) ?? throw new Refusal("Could not download app $id, it was not found on the appstore");
        $app->copyTo("{$this->server->root}/custom_apps/$id");
    }

    /** The store's version, if it is newer than the one on disk. */
    public function availableUpdate(string $id): ?string
    {
        $version = $this->inStore($id)?->version;
        return $version && version_compare($version, $this->find($id)->version, '>') ? $version : null;
    }

    private static function runMigration(string $file, string $title): void
    {
        require_once $file;
        $class = current(preg_grep('/\\\\' . basename($file, '.php') . '$/', array_reverse(get_declared_classes())));
        try {
            (new $class())->postSchemaChange(null, null, []);
        } catch (\Exception $error) {
            throw new \Exception("Database error when running $title\n{$error->getMessage()}");
        }
    }

    private function inStore(string $id): ?App
    {
        $isOpen = $this->server->config->get('appstoreenabled', true)
            && $this->server->config->get('has_internet_connection', true);
        return $isOpen ? App::in(self::STORE, $id) : null;
    }
}
