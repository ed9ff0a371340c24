<?php
// One storage: its rows, and the content that they stand for. Paths count from the home, as in files/a.txt.
//
// In a bucket only the rows know names. On a volume the folder knows them too, so the two can differ.

namespace StandIn\Storage;

use StandIn\Files;

final class Home
{
    private readonly ?Bucket $bucket;
    private readonly ?string $folder;

    public function __construct(public readonly Cache $cache, Bucket|string $place)
    {
        [$this->bucket, $this->folder] = $place instanceof Bucket ? [$place, null] : [null, $place];
    }

    /** A file without a row is in no listing, but gets one when it is asked for by name. */
    public function find(string $path): ?array
    {
        if ($this->folder && !$this->cache->find($path) && file_exists("$this->folder/$path")) {
            $this->scan($path);
        }
        return $this->cache->find($path);
    }

    public function createFolder(string $path): void
    {
        if ($this->folder && !@mkdir("$this->folder/$path", recursive: true) && !is_dir("$this->folder/$path")) {
            throw new Unavailable("Could not create $this->folder/$path");
        }
        $this->cache->add($path, true);
    }

    /** On a volume, a row whose file is missing is dropped by the read that fails. */
    public function read(array $row): string
    {
        if ($this->bucket) {
            return $this->bucket->read($row['fileid']);
        }
        $file = "$this->folder/{$row['path']}";
        if (!file_exists($file)) {
            $this->cache->drop($row);
        }
        $content = @file_get_contents($file);
        return $content === false ? throw new Unavailable("Could not read $file") : $content;
    }

    /** A file that exists keeps its id, so its object is overwritten. */
    public function write(string $path, string $content): void
    {
        $this->createFolder(Cache::parentOf($path));
        $existed = $this->cache->find($path);
        $row = $this->cache->add($path, false);
        try {
            if ($this->bucket) {
                $this->bucket->write($row['fileid'], $content);
            } elseif (@file_put_contents("$this->folder/$path", $content) === false) {
                throw new Unavailable("Could not write $this->folder/$path");
            }
        } catch (Unavailable $error) {
            $existed || $this->cache->drop($row);
            throw $error;
        }
        $this->cache->update($row, ['size' => strlen($content), 'mtime' => time()]);
    }

    /** Ids stay, so no object changes. */
    public function move(array $row, string $target): void
    {
        $this->createFolder(Cache::parentOf($target));
        $this->delete($target);
        if ($this->folder && !@rename("$this->folder/{$row['path']}", "$this->folder/$target")) {
            throw new Unavailable("Could not move $this->folder/{$row['path']}");
        }
        $this->cache->move($row, $target);
    }

    public function delete(string $path): void
    {
        $this->folder && Files::remove(rtrim("$this->folder/$path", '/'));
        if ($row = $this->cache->find($path)) {
            foreach ($this->cache->tree($row) as $each) {
                $this->cache->isFolder($each) || $this->bucket?->delete($each['fileid']);
            }
            $this->cache->drop($row);
        }
    }

    /** Makes the rows follow the folder, and lists what it met and did. A bucket has nothing to follow. */
    public function scan(string $path = ''): array
    {
        if ($this->bucket) {
            return [];
        }
        [$file, $known] = ["$this->folder/$path", $this->cache->find($path)];
        if (!file_exists($file)) {
            $this->cache->drop($known);
            return ['Removed'];
        }
        $row = $this->cache->add($path, is_dir($file));
        $met = [is_dir($file) ? 'Folders' : 'Files', ...($known ? [] : ['New'])];
        if (is_dir($file)) {
            $names = [...array_diff(scandir($file), ['.', '..']), ...array_column($this->cache->children($row), 'name')];
            return array_merge($met, ...array_map(fn ($name) => $this->scan(ltrim("$path/$name", '/')), array_unique($names)));
        }
        $found = ['size' => filesize($file), 'mtime' => filemtime($file)];
        $this->cache->update($row, $found);
        return $known && array_diff_assoc($found, $known) ? [...$met, 'Updated'] : $met;
    }
}
