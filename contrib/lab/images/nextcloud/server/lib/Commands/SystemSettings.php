<?php
// occ config:system:*. Several names are a path into nested arrays.

namespace StandIn\Commands;

use StandIn\Console\Command;
use StandIn\Console\Input;
use StandIn\Console\Output;
use StandIn\Refusal;
use StandIn\Server;

final class SystemSettings
{
    public function __construct(private readonly Server $server)
    {
    }

    #[Command('config:system:get', '[--output [OUTPUT]] [--default-value [DEFAULT-VALUE]] [--] <name>...')]
    public function get(Input $input): int
    {
        $value = $this->valueAt($input->arguments);
        if ($value === null && !$input->has('default-value')) {
            return 1;
        }
        Output::value($value ?? $input->option('default-value'), $input->option('output'), prefix: '');
        return 0;
    }

    #[Command('config:system:set', '[--output [OUTPUT]] [--type TYPE] [--value VALUE] [--update-only] [--] <name>...')]
    public function set(Input $input): void
    {
        $path = $input->arguments;
        [$value, $description] = self::cast($input->option('value') ?? '', $input->option('type') ?? 'string');
        if ($input->has('update-only') && $this->valueAt($path) === null) {
            throw new \UnexpectedValueException('Config parameter does not exist');
        }
        $this->change($path, $value);
        Output::line('System config value ' . implode(' => ', $path) . " set to $description");
    }

    #[Command('config:system:delete', '[--output [OUTPUT]] [--error-if-not-exists] [--] <name>...')]
    public function delete(Input $input): void
    {
        $name = implode(' => ', $input->arguments);
        if ($this->valueAt($input->arguments) !== null) {
            $this->change($input->arguments, null);
        } elseif ($input->has('error-if-not-exists')) {
            throw new Refusal("System config $name could not be deleted because it did not exist");
        }
        Output::line("System config value $name deleted");
    }

    private function valueAt(array $path): mixed
    {
        $value = $this->server->config->get(array_shift($path));
        foreach ($path as $key) {
            $value = is_array($value) ? $value[$key] ?? null : null;
        }
        return $value;
    }

    private function change(array $path, mixed $value): void
    {
        $top = array_shift($path);
        $this->server->config->set([$top => self::replaced($this->server->config->get($top), $path, $value)]);
    }

    /** Null removes the item, and leaves a gap in a list. */
    private static function replaced(mixed $tree, array $path, mixed $value): mixed
    {
        if (!$path) {
            return $value;
        }
        $tree = is_array($tree) ? $tree : [];
        $key = array_shift($path);
        $tree[$key] = self::replaced($tree[$key] ?? null, $path, $value);
        if ($tree[$key] === null) {
            unset($tree[$key]);
        }
        return $tree;
    }

    /** Returns the value and how occ describes it, which spares no password. */
    private static function cast(string $text, string $type): array
    {
        $number = fn () => is_numeric($text) ? $text : throw new \InvalidArgumentException('Non-numeric value specified');
        return match ($type) {
            'string' => [$text, $text === '' ? 'empty string' : "string $text"],
            'integer', 'int' => [(int) $number(), 'integer ' . (int) $text],
            'double', 'float' => [(float) $number(), 'double ' . (float) $text],
            'boolean', 'bool' => match (strtolower($text)) {
                'true' => [true, 'boolean true'],
                'false' => [false, 'boolean false'],
                default => throw new \InvalidArgumentException('Unable to parse value as boolean'),
            },
            'json' => [json_decode($text, true), 'json ' . json_encode(json_decode($text, true))],
            'null' => [null, 'null'],
            default => throw new \InvalidArgumentException('Invalid type'),
        };
    }
}
