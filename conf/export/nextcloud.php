<?php
// The Nextcloud in this pod, as kubectl nextcloud reads it: its configuration and its database.

const ROOT = '/var/www/html';

final class Nextcloud
{
    /** @var array<string, mixed> config.php, with the other files and the variables laid over it */
    public array $config = [];

    /** @var list<string> the keys that come from those other files and the variables */
    public array $overlaid = [];

    public readonly string $version;
    public readonly string $data;
    public readonly string $prefix;
    public readonly string $databaseType;
    private readonly object $database;

    public function __construct()
    {
        if (!@filesize(ROOT . '/config/config.php')) {
            throw new Exception('Nextcloud is not installed there');
        }
        // As for occ. Otherwise the start checks the server, and notes the outcome in the database.
        define('OC_CONSOLE', 1);
        require ROOT . '/lib/base.php';
        set_time_limit(0);
        $this->readConfig();
        $this->version = $this->readVersion();
        $this->data = rtrim($this->config['datadirectory'] ?? ROOT . '/data', '/');
        $this->prefix = $this->config['dbtableprefix'] ?? 'oc_';
        $this->databaseType = match ($this->config['dbtype'] ?? 'sqlite') {
            'sqlite', 'sqlite3' => 'sqlite',
            'pgsql' => 'postgresql',
            'mysql' => 'mysql',
            default => throw new Exception('its database is not SQLite, PostgreSQL or MySQL'),
        };
        $this->database = OCP\Server::get(OCP\IDBConnection::class);
    }

    /** @return list<array<string, mixed>> */
    public function rows(string $query): array
    {
        return $this->database->executeQuery($query)->fetchAll();
    }

    public function value(string $query): mixed
    {
        return current($this->rows($query)[0]);
    }

    public function has(string $table): bool
    {
        return $this->database->tableExists($table);
    }

    /** Its name in the data folder. */
    public function sqliteFile(): ?string
    {
        return $this->databaseType === 'sqlite' ? ($this->config['dbname'] ?? 'owncloud') . '.db' : null;
    }

    /** @return array<string, array{version: string, everybody: bool, code: string}> the enabled ones */
    public function apps(): array
    {
        $query = "SELECT appid, configvalue FROM *PREFIX*appconfig WHERE configkey = '%s'";
        $setting = fn (string $key): array => array_column($this->rows(sprintf($query, $key)), 'configvalue', 'appid');
        [$versions, $added, $apps] = [$setting('installed_version'), self::addedApps(), []];
        foreach (array_diff($setting('enabled'), ['no']) as $id => $groups) {
            $apps[$id] = ['version' => $versions[$id] ?? '', 'everybody' => $groups === 'yes', 'code' => match (true) {
                is_file(ROOT . "/custom_apps/$id/appinfo/info.xml"), in_array($id, $added, true) => 'custom',
                is_file(ROOT . "/apps/$id/appinfo/info.xml") => 'shipped',
                default => 'missing',
            }];
        }
        return $apps;
    }

    /** @return list<string> the apps that somebody's own image has put among the shipped ones */
    public static function addedApps(): array
    {
        $list = ROOT . '/core/shipped.json';
        $shipped = is_file($list) ? json_decode(file_get_contents($list), true)['shippedApps'] : null;
        $names = fn (string $folder): array => array_map(basename(...), glob(ROOT . "/$folder/*", GLOB_ONLYDIR));
        return $shipped ? array_values(array_diff($names('apps'), $shipped, $names('custom_apps'))) : [];
    }

    private function readConfig(): void
    {
        $read = static function (string $file): array {
            $lock = fopen($file, 'r');
            flock($lock, LOCK_SH);
            include $file;
            return $CONFIG ?? [];
        };
        $files = glob(ROOT . '/config/*.config.php');
        natsort($files);
        $over = array_replace_recursive([], ...array_map($read, array_values($files)));
        foreach (getenv() as $name => $value) {
            if (str_starts_with($name, 'NC_')) {
                $over[substr($name, strlen('NC_'))] = $value;
            }
        }
        $this->config = array_replace_recursive($read(ROOT . '/config/config.php'), $over);
        $this->overlaid = array_keys($over);
    }

    private function readVersion(): string
    {
        require ROOT . '/version.php';
        if (empty($this->config['installed'])) {
            throw new Exception('Nextcloud is not installed there');
        }
        if ($this->config['version'] !== implode('.', $OC_Version)) {
            throw new Exception("its upgrade from {$this->config['version']} is not finished; finish that first");
        }
        return implode('.', array_slice($OC_Version, 0, 3));
    }
}
