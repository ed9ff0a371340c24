<?php
// One storage's rows in oc_filecache, which give each file and folder its id. The root's path is ''.

namespace StandIn\Storage;

use StandIn\Database;

final class Cache
{
    public readonly int $storage;
    private readonly int $folderType;

    public function __construct(private readonly Database $database, string $name)
    {
        $this->storage = $database->ensure('oc_storages', ['id' => strlen($name) > 64 ? md5($name) : $name])['numeric_id'];
        $this->folderType = $this->type('httpd/unix-directory');
    }

    public function find(string $path): ?array
    {
        return $this->database->select('oc_filecache', $this->key($path))[0] ?? null;
    }

    public function isFolder(?array $row): bool
    {
        return ($row['mimetype'] ?? null) === $this->folderType;
    }

    public function children(array $row): array
    {
        return $this->database->select('oc_filecache', ['parent' => $row['fileid']]);
    }

    /** The row and all that lie below it. */
    public function tree(array $row): array
    {
        return array_merge([$row], ...($this->isFolder($row) ? array_map($this->tree(...), $this->children($row)) : []));
    }

    /** Returns the row, which keeps its id if it was there. Missing parents are added. */
    public function add(string $path, bool $isFolder): array
    {
        return $this->find($path) ?? $this->database->ensure('oc_filecache', $this->key($path), $this->place($path)
            + ['mimetype' => $isFolder ? $this->folderType : $this->type('application/octet-stream'), 'size' => 0, 'mtime' => time()]);
    }

    public function update(array $row, array $values): void
    {
        $this->database->update('oc_filecache', ['fileid' => $row['fileid']], $values);
    }

    public function move(array $row, string $target): void
    {
        foreach ($this->tree($row) as $each) {
            $path = $target . substr($each['path'], strlen($row['path']));
            $this->update($each, ['path' => $path] + $this->place($path));
        }
    }

    public function drop(array $row): void
    {
        foreach ($this->tree($row) as $each) {
            $this->database->delete('oc_filecache', ['fileid' => $each['fileid']]);
        }
    }

    public static function parentOf(string $path): string
    {
        return substr($path, 0, (int) strrpos($path, '/'));
    }

    private function key(string $path): array
    {
        return ['storage' => $this->storage, 'path' => $path];
    }

    private function place(string $path): array
    {
        return ['name' => basename($path), 'parent' => $path === '' ? -1 : $this->add(self::parentOf($path), true)['fileid']];
    }

    private function type(string $name): int
    {
        return $this->database->ensure('oc_mimetypes', ['mimetype' => $name])['id'];
    }
}
