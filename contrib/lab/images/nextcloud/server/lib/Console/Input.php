<?php
// A command line, read by the rules of its command's usage text.

namespace StandIn\Console;

final class Input
{
    private const COMMON = '[-n|--no-interaction] [-q|--quiet] [-v|--verbose] [--ansi] [--no-ansi] [--no-warnings]';
    private const OPTION = '/\[(?:-(?<short>\w)\|)?--(?<name>\w[\w-]*)(?<value> \[?[A-Z-]+\]?)?\]/';

    /** Maps an option to what follows it in the usage: nothing, " VALUE" or " [VALUE]". */
    private array $known = [];
    private array $shortNames = [];
    private array $options = [];

    /** @var string[] */
    public readonly array $arguments;

    /** @param string[] $words the command line without the command's name */
    public function __construct(Command $command, array $words)
    {
        preg_match_all(self::OPTION, "$command->usage " . self::COMMON, $options, PREG_SET_ORDER);
        foreach ($options as $option) {
            $this->known[$option['name']] = $option['value'] ?? '';
            $this->shortNames[$option['short']] = $option['name'];
        }

        $arguments = [];
        while (($word = array_shift($words)) !== null && $word !== '--') {
            if (str_starts_with($word, '--')) {
                $this->readOption($words, ...explode('=', substr($word, 2), 2));
            } elseif (strlen($word) > 1 && $word[0] === '-') {
                $this->readShortOptions($words, substr($word, 1));
            } else {
                $arguments[] = $word;
            }
        }
        $this->arguments = [...$arguments, ...$words];
        $this->countArguments($command);
    }

    public function has(string $option): bool
    {
        return isset($this->options[$option]);
    }

    public function option(string $option): ?string
    {
        return array_slice($this->values($option), -1)[0] ?? null;
    }

    /** Every value of an option that may be repeated. */
    public function values(string $option): array
    {
        return $this->options[$option] ?? [];
    }

    private function readOption(array &$words, string $name, ?string $value = null): void
    {
        $takes = $this->known[$name] ?? throw new UsageError("The \"--$name\" option does not exist.");
        if ($takes === '' && $value !== null) {
            throw new UsageError("The \"--$name\" option does not accept a value.");
        }
        // A separate word that begins with a dash is never a value, not even a password.
        if ($takes !== '' && $value === null && $words && !str_starts_with($words[0], '-')) {
            $value = array_shift($words);
        }
        if ($takes !== '' && $value === null && !str_contains($takes, '[')) {
            throw new UsageError("The \"--$name\" option requires a value.");
        }
        $this->options[$name][] = $value;
    }

    private function readShortOptions(array &$words, string $letters): void
    {
        $name = $this->shortNames[$letters[0]] ?? throw new UsageError("The \"-$letters[0]\" option does not exist.");
        $rest = substr($letters, 1);
        $restIsValue = $rest !== '' && $this->known[$name] !== '';
        $this->readOption($words, $name, $restIsValue ? $rest : null);
        if ($rest !== '' && !$restIsValue) {
            $this->readShortOptions($words, $rest);
        }
    }

    private function countArguments(Command $command): void
    {
        preg_match_all('/<([\w-]+)>/', $command->usage, $all);
        preg_match_all('/(?<!\[)<([\w-]+)>/', $command->usage, $required);
        if ($missing = array_slice($required[1], count($this->arguments))) {
            throw new UsageError('Not enough arguments (missing: "' . implode(', ', $missing) . '").');
        }
        if (count($this->arguments) > count($all[1]) && !str_contains($command->usage, '...')) {
            throw new UsageError($all[1]
                ? "Too many arguments to \"$command->name\" command, expected arguments \"" . implode('" "', $all[1]) . '".'
                : "No arguments expected for \"$command->name\" command, got \"{$this->arguments[0]}\".");
        }
    }
}
