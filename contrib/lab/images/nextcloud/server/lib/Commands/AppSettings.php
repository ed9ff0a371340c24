<?php
// occ config:app:*.

namespace StandIn\Commands;

use StandIn\AppConfig;
use StandIn\Console\Command;
use StandIn\Console\Input;
use StandIn\Console\Output;
use StandIn\Refusal;
use StandIn\Server;

final class AppSettings
{
    public function __construct(private readonly Server $server)
    {
    }

    #[Command('config:app:get', '[--output [OUTPUT]] [--default-value [DEFAULT-VALUE]] [--] <app> <name>')]
    public function get(Input $input): int
    {
        $row = $this->server->appConfig->row(...$input->arguments);
        if ($row === null && !$input->has('default-value')) {
            return 1;
        }
        Output::value($row ? AppConfig::typed($row) : $input->option('default-value'), $input->option('output'), '');
        return 0;
    }

    /** A key keeps its type and its secrecy unless the options say otherwise. */
    #[Command(
        'config:app:set',
        '[--output [OUTPUT]] [--value VALUE] [--type TYPE] [--sensitive] [--update-only] [--] <app> <name>',
    )]
    public function set(Input $input): void
    {
        [$app, $key] = $input->arguments;
        $old = $this->server->appConfig->row($app, $key);
        if ($old === null && $input->has('update-only')) {
            throw new Refusal("Config value $key for app $app not updated, as it has not been set before.");
        }
        $value = $input->option('value') ?? $old['configvalue'] ?? '';
        $type = $input->option('type') ?? $old['type'] ?? 'mixed';
        $sensitive = $input->has('sensitive') || !empty($old['is_sensitive']);
        self::check($value, $type);

        if ($old && [$old['configvalue'], $old['type'], (bool) $old['is_sensitive']] === [$value, $type, $sensitive]) {
            Output::line('Config value were not updated');
            return;
        }
        $this->server->appConfig->set($app, $key, $value, $type, $sensitive);
        $shown = $sensitive ? '<sensitive>' : $value;
        Output::line("Config value '$key' for app '$app' is now set to '$shown', stored as $type in fast cache");
    }

    #[Command('config:app:delete', '[--output [OUTPUT]] [--error-if-not-exists] [--] <app> <name>')]
    public function delete(Input $input): void
    {
        [$app, $key] = $input->arguments;
        if ($input->has('error-if-not-exists') && $this->server->appConfig->row($app, $key) === null) {
            throw new Refusal("Config $key of app $app could not be deleted because it did not exist");
        }
        $this->server->appConfig->delete($app, $key);
        Output::line("Config value $key of app $app deleted");
    }

    private static function check(string $value, string $type): void
    {
        $fits = match ($type) {
            'mixed', 'string' => true,
            'integer' => $value === (string) (int) $value,
            'float' => is_numeric($value),
            'boolean' => filter_var($value, FILTER_VALIDATE_BOOL, FILTER_NULL_ON_FAILURE) !== null,
            'array' => is_array(json_decode($value, true)),
            default => throw new \InvalidArgumentException("Unknown type $type"),
        };
        if (!$fits) {
            throw new \InvalidArgumentException("Value is not of type $type");
        }
    }
}
