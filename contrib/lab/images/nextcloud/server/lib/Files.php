<?php
// Users' files. One exists only while both its content and its row do, so reading it
// back proves that the volume and the database have both been kept.

namespace StandIn;

final class Files
{
    public function __construct(private readonly Config $config, private readonly Database $database)
    {
    }

    public function home(string $uid): string
    {
        return "{$this->config->get('datadirectory')}/$uid";
    }

    public function createHome(string $uid): void
    {
        is_dir("{$this->home($uid)}/files") || mkdir("{$this->home($uid)}/files", recursive: true);
    }

    public function deleteHome(string $uid): void
    {
        $this->database->delete('oc_filecache', ['uid' => $uid]);
        self::remove($this->home($uid));
    }

    /** Maps name to size. */
    public function list(string $uid): array
    {
        $rows = $this->database->select('oc_filecache', ['uid' => $uid]);
        return array_combine(array_map('basename', array_column($rows, 'path')), array_column($rows, 'size'));
    }

    public function read(string $uid, string $name): ?string
    {
        $path = "{$this->home($uid)}/files/$name";
        return isset($this->list($uid)[$name]) && is_file($path) ? file_get_contents($path) : null;
    }

    public function write(string $uid, string $name, string $content): void
    {
        $this->createHome($uid);
        if (file_put_contents("{$this->home($uid)}/files/$name", $content) === false) {
            throw new \RuntimeException("Could not write $name into {$this->home($uid)}/files");
        }
        $this->database->put('oc_filecache', ['uid' => $uid, 'path' => "files/$name"], ['size' => strlen($content)]);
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
