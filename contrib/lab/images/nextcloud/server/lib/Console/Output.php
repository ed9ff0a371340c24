<?php
// The shapes in which occ prints.

namespace StandIn\Console;

final class Output
{
    public static bool $quiet = false;

    public static function line(string ...$lines): void
    {
        if (!self::$quiet) {
            echo implode("\n", $lines), "\n";
        }
    }

    public static function warn(string $text): void
    {
        if (!self::$quiet) {
            fwrite(STDERR, $text);
        }
    }

    /** Prints as --output asks. Only a plain map or list has dashes, and not every command wants them. */
    public static function value(mixed $value, ?string $format, string $prefix = '  - '): void
    {
        if ($format === 'json' || $format === 'json_pretty') {
            self::line(json_encode($value, $format === 'json' ? 0 : JSON_PRETTY_PRINT));
        } elseif (!is_array($value)) {
            self::line(self::text($value));
        } else {
            foreach ($value as $key => $item) {
                if (is_array($item)) {
                    self::line("$prefix$key:");
                    self::value($item, $format, "  $prefix");
                } else {
                    self::line($prefix . (is_int($key) ? '' : "$key: ") . self::text($item));
                }
            }
        }
    }

    /** The padded block in which an error appears. */
    public static function box(string $message): string
    {
        $lines = ['', ...explode("\n", $message), ''];
        $width = max(array_map(strlen(...), $lines));
        return implode(array_map(fn (string $line) => '  ' . str_pad($line, $width) . "  \n", $lines)) . "\n";
    }

    private static function text(mixed $value): string
    {
        return is_string($value) ? $value : json_encode($value);
    }
}
