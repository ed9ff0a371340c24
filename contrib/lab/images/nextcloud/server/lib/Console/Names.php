<?php
// Finds the command that a name or an abbreviation means.

namespace StandIn\Console;

final class Names
{
    /** @param string[] $names */
    public static function resolve(string $wanted, array $names): string
    {
        if (in_array($wanted, $names, true)) {
            return $wanted;
        }
        $pattern = str_replace('\:', '[^:]*:', preg_quote($wanted, '/')) . '[^:]*';
        $matches = array_values(preg_grep("/^$pattern$/", $names));
        if (count($matches) === 1) {
            return $matches[0];
        }
        if ($matches) {
            throw new UsageError("Command \"$wanted\" is ambiguous.", $matches);
        }

        $namespace = substr($wanted, 0, (int) strrpos($wanted, ':'));
        if ($namespace !== '' && !preg_grep('/^' . substr($pattern, 0, strrpos($pattern, '*:') + 2) . '/', $names)) {
            throw new UsageError("There are no commands defined in the \"$namespace\" namespace.");
        }
        $similar = array_filter($names, fn (string $name) => self::resemble($wanted, $name));
        throw new UsageError("Command \"$wanted\" is not defined.", array_values($similar));
    }

    private static function resemble(string $wanted, string $name): bool
    {
        $parts = explode(':', $name);
        foreach (explode(':', $wanted) as $index => $part) {
            $other = $parts[$index] ?? '';
            if ($part !== '' && (str_contains($other, $part) || levenshtein($part, $other) <= strlen($part) / 3)) {
                return true;
            }
        }
        return false;
    }
}
