<?php
// What the app store has for a version of Nextcloud, for scripts. An answer is kept for an hour.

namespace OC\App\AppStore\Fetcher;

use OCP\Files\AppData\IAppDataFactory;

final class AppFetcher
{
    private const CATALOGUE = '/usr/share/app-store/apps.txt';
    private const FIRST_MAJOR = 32;

    private string $version;
    private string $fileName = 'apps.json';
    private bool $ignoreMaxVersion = true;

    public function __construct(private readonly \StandIn\Server $server)
    {
        $this->version = $server->dataVersion();
    }

    public function setVersion(string $version, string $fileName = 'apps.json', bool $ignoreMaxVersion = true): void
    {
        [$this->version, $this->fileName, $this->ignoreMaxVersion] = [$version, $fileName, $ignoreMaxVersion];
    }

    /** Empty if the store is switched off or cannot be reached. */
    public function get(): array
    {
        $config = $this->server->config;
        if (!$config->get('appstoreenabled', true) || !$config->get('has_internet_connection', true)) {
            return [];
        }
        $folder = (new IAppDataFactory($this->server))->get('appstore')->getFolder('/');
        $kept = $folder->fileExists($this->fileName) ? json_decode($folder->getFile($this->fileName)->getContent(), true) : null;
        if ($kept && $kept['ncversion'] === $this->version && $kept['timestamp'] > time() - 3600) {
            return $kept['data'];
        }
        $apps = $this->fetch();
        if ($apps) {
            $folder->newFile($this->fileName, json_encode(['data' => $apps, 'timestamp' => time(), 'ncversion' => $this->version]));
        }
        return $apps;
    }

    private function fetch(): array
    {
        $apps = [];
        $column = (int) $this->version - self::FIRST_MAJOR;
        foreach (preg_grep('/^\w+ +store /', file(self::CATALOGUE, FILE_IGNORE_NEW_LINES)) as $line) {
            $words = preg_split('/ +/', $line);
            $versions = array_slice($words, 2);
            $version = $versions[$column] ?? ($this->ignoreMaxVersion ? end($versions) : null);
            if ($version) {
                $apps[] = ['id' => $words[0], 'releases' => [['version' => $version]]];
            }
        }
        return $apps;
    }
}
