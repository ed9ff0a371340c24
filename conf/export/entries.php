<?php
// The files and folders that leave, and how they are sent. export/frames.h has the format.

final class Entry
{
    /** @param ?Closure $open gives the content as a stream, or null if that is lost */
    public function __construct(
        public readonly string $type,
        public readonly string $path,
        public readonly int $size = 0,
        public readonly int $mtime = 0,
        public readonly ?Closure $open = null,
        public readonly bool $hidesFiles = false,
    ) {
    }

    public function send(): void
    {
        $content = $this->open ? ($this->open)() : null;
        if ($this->open && !$content) {
            // Nextcloud makes these again, or they never were whole.
            if (!preg_match('#^data/(appdata_\w+/(preview|js|css|appstore)|[^/]+/(uploads|cache))/#', $this->path)) {
                (new self('lost', $this->path))->send();
            }
            return;
        }
        $size = $content ? (fstat($content)['size'] ?? $this->size) : 0;
        put("$this->type $size $this->mtime " . base64_encode($this->path) . "\n");
        for ($left = $size; $left > 0; $left -= strlen($piece)) {
            $piece = (string) fread($content, min($left, 1 << 16));
            $piece !== '' ? put($piece) : throw new Exception("$this->path could not be read to its end");
        }
    }
}

/** Only the end of the input tells that the plugin has gone. The output would just fill up. */
function put(string $bytes): void
{
    for ($none = null; $bytes !== ''; $bytes = substr($bytes, $sent)) {
        [$input, $output] = [[STDIN], [STDOUT]];
        stream_select($input, $output, $none, null);
        if ($input || ($sent = @fwrite(STDOUT, $bytes)) === false) {
            throw new Exception('nobody reads any more');
        }
    }
}

/** @return list<string> */
function names_in(string $folder): array
{
    return array_diff(@scandir($folder) ?: throw new Exception("$folder cannot be read; correct its owner or mode"), ['.', '..']);
}

/** @return Generator<Entry> */
function walk(string $file, string $path): Generator
{
    $status = @lstat($file);
    $open = fn () => @fopen($file, 'r') ?: throw new Exception("$file cannot be read; correct its owner or mode");

    if (!$status) {
        // While Nextcloud is not paused, a file may go at any time.
        is_executable(dirname($file)) || !file_exists(dirname($file)) || throw new Exception("$file cannot be reached; correct its folder's mode");
    } elseif (is_link($file) || !(is_dir($file) || is_file($file))) {
        yield new Entry('special', $path, hidesFiles: is_dir($file) && preg_match('#^data/|^\w+(/[^/]+)?\z#', $path));
    } elseif (is_file($file)) {
        yield new Entry('file', $path, $status['size'], $status['mtime'], $open);
    } else {
        yield new Entry('folder', $path, 0, $status['mtime']);
        foreach (file_exists($file) ? names_in($file) : [] as $name) {
            yield from walk("$file/$name", "$path/$name");
        }
    }
}

/** Logs and the updater's copies may hold logins. A folder that is named like a log is a user's. */
function stays_behind(Nextcloud $nextcloud, string $name): bool
{
    $file = "$nextcloud->data/$name";
    $stem = preg_replace('/(\.\d+|-wal|-shm|-journal)\z/', '', $name);
    $logs = [$nextcloud->config['logfile'] ?? '', $nextcloud->config['logfile_audit'] ?? ''];

    return in_array($name, ['lost+found', '.operator-rollback', "updater-{$nextcloud->config['instanceid']}"], true)
        || (!is_dir($file) && (preg_match('/\.log([.-]|\z)/', $name) || $stem === $nextcloud->sqliteFile() || in_array("$nextcloud->data/$stem", $logs, true)));
}

/** @return Generator<Entry> all but config.php and the database */
function entries(Nextcloud $nextcloud, ?Objects $objects): Generator
{
    $data = $nextcloud->data;
    if (!is_file("$data/.ncdata") && !is_file("$data/.ocdata")) {
        throw new Exception("its data folder $data lacks .ncdata, so the files are not there; restore a backup");
    }
    yield new Entry('folder', 'data', 0, filemtime($data));
    foreach (names_in($data) as $name) {
        // Beside an object store, a folder on the volume is from an earlier time.
        if (!stays_behind($nextcloud, $name) && !($objects && is_dir("$data/$name"))) {
            yield from walk("$data/$name", "data/$name");
        }
    }
    foreach ($objects?->entries() ?? [] as $entry) {
        if (dirname($entry->path) !== 'data' || !is_file("$data/" . basename($entry->path))) {
            yield $entry;
        }
    }
    yield from walk(ROOT . '/custom_apps', 'custom_apps');
    foreach (Nextcloud::addedApps() as $id) {
        yield from walk(ROOT . "/apps/$id", "custom_apps/$id");
    }
    yield from walk(ROOT . '/themes', 'themes');
}
