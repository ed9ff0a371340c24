<?php
// The parts of the stand-in Nextcloud, and the state that they add up to.

namespace StandIn;

final class Server
{
    public readonly string $root;
    public readonly string $version;
    public readonly string $versionString;
    public readonly Config $config;
    public readonly Database $database;
    public readonly AppConfig $appConfig;
    public readonly Apps $apps;
    public readonly Files $files;
    public readonly Users $users;

    /** There is one, so that a script which goes on to run occ reads the configuration once. */
    public static function instance(): self
    {
        static $instance = null;
        return $instance ??= new self();
    }

    private function __construct()
    {
        $this->root = \OC::$SERVERROOT;
        require "$this->root/version.php";
        $this->version = implode('.', $OC_Version);
        $this->versionString = $OC_VersionString;

        $this->config = new Config("$this->root/config");
        $this->database = new Database($this->config);
        $this->appConfig = new AppConfig($this->database);
        $this->apps = new Apps($this);
        $this->files = new Files($this->config, $this->database);
        $this->users = new Users($this->database, $this->files);
    }

    /** Throws on whatever keeps an installed Nextcloud from answering at all. */
    public function boot(): void
    {
        if (!$this->isInstalled()) {
            return;
        }
        $this->appConfig->rows();
        $caches = [$this->config->get('memcache.distributed'), $this->config->get('memcache.locking')];
        if (preg_grep('/Memcache.Redis$/', array_filter($caches))) {
            Redis::check($this->config->get('redis', []));
        }
        if (version_compare($this->dataVersion(), $this->version, '>')) {
            throw new \RuntimeException(
                "Downgrading Nextcloud from {$this->dataVersion()} to $this->version is not supported "
                . 'and may corrupt your instance (database and data directory).',
            );
        }
    }

    public function major(): int
    {
        return (int) $this->version;
    }

    public function dataVersion(): string
    {
        return $this->config->get('version', '0.0.0');
    }

    public function isInstalled(): bool
    {
        return (bool) $this->config->get('installed');
    }

    public function inMaintenance(): bool
    {
        return (bool) $this->config->get('maintenance');
    }

    public function needsUpgrade(): bool
    {
        return $this->isInstalled() && ($this->dataVersion() !== $this->version || $this->apps->outdated());
    }

    /** What is wrong with the data folder, or null. The web server and occ stop at it. */
    public function dataFolderProblem(): ?string
    {
        $folder = $this->config->get('datadirectory');
        if (!$this->isInstalled()) {
            return null;
        }
        $checksMode = $this->config->get('check_data_directory_permissions', true) && is_writable($folder);
        if ($checksMode && fileperms($folder) & 0007 && !@chmod($folder, 0770)) {
            return "Your data directory is readable by other people.\nPlease change the permissions to 0770 so that "
                . 'the directory cannot be listed by other people.';
        }
        if (file_exists("$folder/.ncdata") || $this->needsUpgrade()) {
            return null;
        }
        return "Your data directory is invalid.\nEnsure there is a file called \".ncdata\" in the root of the data "
            . 'directory. It should have the content: "# Nextcloud data directory"';
    }

    /** The version is the code's, also before the upgrade. */
    public function status(): array
    {
        return [
            'installed' => $this->isInstalled(),
            'version' => $this->version,
            'versionstring' => $this->versionString,
            'edition' => '',
            'maintenance' => $this->inMaintenance(),
            'needsDbUpgrade' => $this->needsUpgrade(),
            'productname' => 'Nextcloud',
            'extendedSupport' => false,
        ];
    }

    public function manualPage(string $topic): string
    {
        return "https://docs.nextcloud.com/server/{$this->major()}/go.php?to=$topic";
    }
}
