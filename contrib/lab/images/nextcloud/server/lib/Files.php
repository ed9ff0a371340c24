<?php
// Where users' files are kept: in the data folder, or in a bucket.

namespace StandIn;

use StandIn\Storage\Bucket;
use StandIn\Storage\Cache;
use StandIn\Storage\Home;

final class Files
{
    public function __construct(private readonly Config $config, private readonly Database $database)
    {
    }

    public function home(string $uid): string
    {
        return "{$this->config->get('datadirectory')}/$uid";
    }

    /** Makes the home if there is none. */
    public function open(string $uid): Home
    {
        $home = new Home($this->cache($uid), $this->bucket() ?? $this->home($uid));
        $home->createFolder('files');
        return $home;
    }

    public function used(string $uid): int
    {
        $cache = $this->cache($uid);
        $top = $cache->find('files');
        return $top ? array_sum(array_column($cache->tree($top), 'size')) : 0;
    }

    public function deleteHome(string $uid): void
    {
        $this->open($uid)->delete('');
    }

    /** The storage of all that is no user's. Its name holds the bucket's, or the folder's. */
    public function root(): Home
    {
        [$bucket, $folder] = [$this->bucket(), $this->config->get('datadirectory')];
        $cache = new Cache($this->database, $bucket ? "object::store:amazon::$bucket->name" : "local::$folder/");
        return new Home($cache, $bucket ?? $folder);
    }

    public function createRoot(): void
    {
        $this->root()->createFolder("appdata_{$this->config->get('instanceid')}");
        $this->markDataFolder();
    }

    public function markDataFolder(): void
    {
        $mark = "# Nextcloud data directory\n# Do not change this file";
        file_put_contents("{$this->config->get('datadirectory')}/.ncdata", $mark);
    }

    private function cache(string $uid): Cache
    {
        $cache = new Cache($this->database, $this->bucket() ? "object::user:$uid" : "home::$uid");
        $provider = 'OC\Files\Mount\\' . ($this->bucket() ? 'Object' : 'Local') . 'HomeMountProvider';
        $this->database->ensure('oc_mounts', ['storage_id' => $cache->storage], ['user_id' => $uid, 'mount_provider_class' => $provider]);
        return $cache;
    }

    private function bucket(): ?Bucket
    {
        $store = $this->config->get('objectstore');
        return $store ? new Bucket($store['arguments']) : null;
    }

    public static function remove(string $path): void
    {
        if (is_dir($path) && !is_link($path)) {
            foreach (array_diff(scandir($path), ['.', '..']) as $name) {
                self::remove("$path/$name");
            }
            rmdir($path);
        } elseif (is_link($path) || file_exists($path)) {
            unlink($path);
        }
    }
}
