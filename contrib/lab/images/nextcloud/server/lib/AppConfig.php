<?php
// The apps' settings, which live in the database. A value is text, with a note of its type.

namespace StandIn;

final class AppConfig
{
    private ?array $rows = null;

    public function __construct(private readonly Database $database)
    {
    }

    /** Maps app, then key, to a row of oc_appconfig. */
    public function rows(): array
    {
        if ($this->rows === null) {
            $rows = [];
            foreach ($this->database->select('oc_appconfig') as $row) {
                $rows[$row['appid']][$row['configkey']] = $row;
            }
            $this->rows = $rows;
        }
        return $this->rows;
    }

    public function row(string $app, string $key): ?array
    {
        return $this->rows()[$app][$key] ?? null;
    }

    public function get(string $app, string $key): ?string
    {
        return $this->row($app, $key)['configvalue'] ?? null;
    }

    public function set(string $app, string $key, string $value, string $type = 'mixed', bool $sensitive = false): void
    {
        $this->rows();
        $row = ['configvalue' => $value, 'type' => $type, 'is_sensitive' => (int) $sensitive];
        $this->database->put('oc_appconfig', ['appid' => $app, 'configkey' => $key], $row);
        $this->rows[$app][$key] = $row;
    }

    public function delete(string $app, string $key): void
    {
        $this->database->delete('oc_appconfig', ['appid' => $app, 'configkey' => $key]);
        unset($this->rows[$app][$key]);
    }

    public static function typed(array $row): mixed
    {
        return match ($row['type']) {
            'integer' => (int) $row['configvalue'],
            'float' => (float) $row['configvalue'],
            'boolean' => filter_var($row['configvalue'], FILTER_VALIDATE_BOOL),
            'array' => json_decode($row['configvalue'], true),
            default => $row['configvalue'],
        };
    }
}
