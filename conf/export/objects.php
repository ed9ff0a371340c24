<?php
// Files in an object store, as they would lie in a data folder. Only the database knows their names.

final class Objects
{
    private const TRIES = 5;

    /** @var array<int, array{folder: string, id: string}> each storage's place below data/, and its id there */
    public readonly array $storages;

    private readonly object $store;
    private readonly string $prefix;

    public static function of(Nextcloud $nextcloud): ?self
    {
        $settings = $nextcloud->config['objectstore'] ?? null;
        if (!empty($nextcloud->config['objectstore_multibucket']) || isset($settings['default'])
            || !empty($settings['arguments']['multibucket']) || self::hasFolderBuckets($nextcloud)) {
            throw new Exception('its files are spread over several buckets, and only one can be read');
        }
        return $settings ? new self($nextcloud, $settings['class'], $settings['arguments'] ?? []) : null;
    }

    /** @param array<string, mixed> $arguments */
    private function __construct(private readonly Nextcloud $nextcloud, string $class, array $arguments)
    {
        $this->store = new (ltrim($class, '\\'))($arguments);
        $this->prefix = $arguments['objectPrefix'] ?? 'urn:oid:';
        $rows = array_column($nextcloud->rows('SELECT numeric_id, id FROM *PREFIX*storages'), 'numeric_id', 'id');
        $storages = [];
        foreach ($this->places($arguments['storageid'] ?? $this->store->getStorageId(), $rows) as $id => [$folder, $local]) {
            if (isset($rows[self::stored($id)])) {
                $storages[$rows[self::stored($id)]] = ['folder' => $folder, 'id' => self::stored($local)];
            }
        }
        $this->storages = $storages;
    }

    /** @return Generator<Entry> */
    public function entries(): Generator
    {
        $folderType = $this->nextcloud->value("SELECT MAX(id) FROM *PREFIX*mimetypes WHERE mimetype = 'httpd/unix-directory'");
        $query = 'SELECT fileid, storage, path, mimetype, size, mtime FROM *PREFIX*filecache WHERE fileid > %d ORDER BY fileid LIMIT 2000';
        for ($last = 0; $rows = $this->nextcloud->rows(sprintf($query, $last));) {
            foreach ($rows as $row) {
                $last = (int) $row['fileid'];
                if (!isset($this->storages[$row['storage']])) {
                    continue;
                }
                $path = rtrim("data/{$this->storages[$row['storage']]['folder']}{$row['path']}", '/');
                yield $row['mimetype'] == $folderType
                    ? new Entry('folder', $path, 0, (int) $row['mtime'])
                    : new Entry('file', $path, max(0, (int) $row['size']), (int) $row['mtime'], fn () => $this->open($row));
            }
        }
    }

    /**
     * @param array<string, mixed> $row
     * @return ?resource null if the object is lost
     */
    private function open(array $row)
    {
        $name = $this->prefix . $row['fileid'];
        for ($tries = 1; ; sleep($tries++)) {
            try {
                return $row['size'] == 0 ? fopen('php://memory', 'r') : $this->store->readObject($name);
            } catch (Exception $error) {
                if ($this->isLost($name)) {
                    return null;
                }
                if ($tries === self::TRIES) {
                    throw new Exception("the bucket does not give out {$row['path']}; check its server and keys ({$error->getMessage()})");
                }
            }
        }
    }

    /** Only a server that says so proves it. objectExists() is also false if none answers. */
    private function isLost(string $name): bool
    {
        try {
            $this->store->getObjectMetaData($name);
            return false;
        } catch (Throwable $error) {
            return method_exists($error, 'getStatusCode') && $error->getStatusCode() === 404;
        }
    }

    /**
     * @param array<string, int> $known by the ids in the database
     * @return Generator<string, array{string, string}> the folder and the local id, by the id in the object store
     */
    private function places(string $root, array $known): Generator
    {
        $nextcloud = $this->nextcloud;
        yield "object::store:$root" => ['', "local::$nextcloud->data/"];

        // A long id is stored as a digest, which only the account's name leads to.
        $accounts = $nextcloud->rows('SELECT uid FROM *PREFIX*users UNION SELECT userid FROM *PREFIX*preferences');
        foreach ([...array_column($accounts, 'uid'), ...preg_filter('/^object::user:/', '', array_keys($known))] as $uid) {
            yield "object::user:$uid" => ["$uid/", "home::$uid"];
        }
        $folders = $nextcloud->has('group_folders') ? $nextcloud->rows('SELECT folder_id FROM *PREFIX*group_folders') : [];
        foreach (array_column($folders, 'folder_id') as $id) {
            yield "object::store:object::groupfolder:$id.{$this->store->getStorageId()}"
                => ["__groupfolders/$id/", "local::$nextcloud->data/__groupfolders/$id/"];
        }
    }

    private static function stored(string $id): string
    {
        return strlen($id) > 64 ? md5($id) : $id;
    }

    private static function hasFolderBuckets(Nextcloud $nextcloud): bool
    {
        return (bool) $nextcloud->rows("SELECT 1 FROM *PREFIX*appconfig
            WHERE appid = 'groupfolders' AND configkey LIKE 'object_store_bucket_%' AND configvalue <> ''");
    }
}
