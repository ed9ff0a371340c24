<?php
// The ways in which the files under config/ read the environment. Empty counts as unset.

namespace StandIn;

final class Env
{
    public static function text(string $name, string $default = ''): string
    {
        return getenv($name) ?: $default;
    }

    /** NAME_FILE wins over NAME. */
    public static function secret(string $name): string
    {
        $file = self::text("{$name}_FILE");
        return $file ? trim(file_get_contents($file)) : self::text($name);
    }

    public static function flag(string $name, bool $default): bool
    {
        return strtolower(self::text($name, $default ? 'true' : 'false')) !== 'false';
    }

    public static function words(string $name): array
    {
        return preg_split('/\s+/', self::text($name), flags: PREG_SPLIT_NO_EMPTY);
    }
}
