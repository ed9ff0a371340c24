<?php
// How the database that leaves differs from the one that stays. A table that differs is dumped
// without its rows, and those that may go are added. So a secret is never written at all.

final class Rewrite
{
    /** Settings that the data is of no use without, even if the host has made them. */
    private const NEEDED = '#^encryption/|^core/(default_)?encryption_|/(enabled|installed_version|types)\z#';

    /** @var array<string, ?Closure> by table, what becomes of a row: it goes if that is null, and all do without a function */
    private array $tables = [];

    /** @var array<string, string> by table, what follows UPDATE and its name */
    private array $updates = [];

    /** @param ?array{apps: array<string, array<string, string|true>>, providers: list<string>} $host what the host has set */
    public function __construct(private readonly Nextcloud $nextcloud, ?Objects $objects, ?array $host)
    {
        if ($host) {
            $this->tables['appconfig'] = function (array $row) use ($host): ?array {
                $allowed = $host['apps'][$row['appid']][$row['configkey']] ?? $row['configvalue'];
                return $allowed === $row['configvalue'] || preg_match(self::NEEDED, "{$row['appid']}/{$row['configkey']}") ? $row : null;
            };
            // The row stays, since accounts are named after its id.
            $this->tables['user_oidc_providers'] = fn (array $row): array
                => in_array($row['identifier'], $host['providers'], true) ? array_replace($row, ['client_secret' => '']) : $row;
        }
        if ($objects) {
            $this->moveToFolder($objects->storages);
        }
        $this->tables = array_filter($this->tables, $nextcloud->has(...), ARRAY_FILTER_USE_KEY);
        $this->updates = array_filter($this->updates, $nextcloud->has(...), ARRAY_FILTER_USE_KEY);
    }

    /** @return list<string> */
    public function tableNames(): array
    {
        return array_map(fn (string $table): string => $this->nextcloud->prefix . $table, array_keys($this->tables));
    }

    /** What follows a dump, as the server's own client would write it. */
    public function sql(): string
    {
        $isMysql = $this->nextcloud->databaseType === 'mysql';
        $start = ($isMysql ? '' : $this->nextcloud->value('SELECT quote_ident(current_schema())') . '.') . $this->nextcloud->prefix;
        $sql = $isMysql ? "SET NAMES utf8mb4;\nSET sql_mode = 'NO_AUTO_VALUE_ON_ZERO';\n" : '';
        foreach (array_keys($this->tables) as $table) {
            if ($rows = $this->rows($table)) {
                $sql .= $isMysql ? self::inserts("$start$table", $rows) : self::copy("$start$table", $rows);
            }
        }
        foreach ($this->updates as $table => $change) {
            $sql .= "UPDATE $start$table $change;\n";
        }
        return $sql . ($isMysql ? "\n-- Dump completed\n" : "\n--\n-- PostgreSQL database dump complete\n--\n\n");
    }

    /** @return resource a copy of the SQLite database, which has no name any more */
    public function sqliteCopy()
    {
        [$copy, $prefix] = [tempnam(sys_get_temp_dir(), 'export'), $this->nextcloud->prefix];
        try {
            $live = new PDO("sqlite:{$this->nextcloud->data}/{$this->nextcloud->sqliteFile()}", options: [PDO::ATTR_TIMEOUT => 60]);
            $live->prepare('VACUUM INTO ?')->execute([$copy]);
            $database = new PDO("sqlite:$copy");
            $database->exec('PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF');
            foreach (array_keys($this->tables) as $table) {
                $database->exec("DELETE FROM $prefix$table");
                foreach ($this->rows($table) as $row) {
                    $marks = implode(', ', array_fill(0, count($row), '?'));
                    $database->prepare("INSERT INTO $prefix$table VALUES ($marks)")->execute(array_values($row));
                }
            }
            foreach ($this->updates as $table => $change) {
                $database->exec("UPDATE $prefix$table $change");
            }
            // Deleted rows would stay in the file's free pages.
            $database->exec('VACUUM');
            return fopen($copy, 'r');
        } finally {
            unlink($copy);
        }
    }

    /** @param array<int, array{folder: string, id: string}> $storages */
    private function moveToFolder(array $storages): void
    {
        // A storage from before the object store may have the id that is now needed.
        $taken = array_flip(array_column($storages, 'id'));
        $this->tables['storages'] = fn (array $row): array => array_replace($row, ['id' => $storages[$row['numeric_id']]['id']
            ?? (isset($taken[$row['id']]) || str_starts_with($row['id'], 'object::') ? "unused::{$row['numeric_id']}" : $row['id'])]);

        // These previews are objects without a row in the file cache. Nextcloud makes them again.
        $this->tables += ['previews' => null, 'preview_locations' => null, 'preview_versions' => null];
        $this->updates['mounts'] = "SET mount_provider_class = REPLACE(mount_provider_class, 'ObjectHome', 'LocalHome')";

        // Else a scan would take each file for changed, and clients would fetch it again.
        if ($storages && isset($this->nextcloud->rows('SELECT * FROM *PREFIX*filecache LIMIT 1')[0]['storage_mtime'])) {
            $this->updates['filecache'] = 'SET storage_mtime = mtime WHERE storage IN (' . implode(', ', array_keys($storages)) . ')';
        }
    }

    /** @return array<array<string, mixed>> */
    private function rows(string $table): array
    {
        $change = $this->tables[$table];
        return $change ? array_filter(array_map($change, $this->nextcloud->rows("SELECT * FROM *PREFIX*$table"))) : [];
    }

    /** @param array<array<string, mixed>> $rows */
    private static function copy(string $table, array $rows): string
    {
        $field = fn (mixed $value): string => match ($value) {
            null => '\N',
            false => 'f',
            default => strtr((string) $value, ['\\' => '\\\\', "\n" => '\n', "\r" => '\r', "\t" => '\t']),
        };
        $lines = array_map(fn (array $row): string => implode("\t", array_map($field, $row)) . "\n", $rows);
        return "COPY $table (" . implode(', ', array_keys(current($rows))) . ") FROM stdin;\n" . implode($lines) . "\\.\n\n";
    }

    /** @param array<array<string, mixed>> $rows */
    private static function inserts(string $table, array $rows): string
    {
        $escapes = ['\\' => '\\\\', "'" => "\\'", "\0" => '\0', "\n" => '\n', "\r" => '\r'];
        $field = fn (mixed $value): string => is_string($value) ? "'" . strtr($value, $escapes) . "'" : (string) ($value ?? 'NULL');
        return implode(array_map(fn (array $row): string => "INSERT INTO `$table` VALUES (" . implode(',', array_map($field, $row)) . ");\n", $rows));
    }
}
