<?php
// occ config:list and config:import.

namespace StandIn\Commands;

use StandIn\AppConfig;
use StandIn\Console\Command;
use StandIn\Console\Input;
use StandIn\Console\Output;
use StandIn\Refusal;
use StandIn\Server;

final class AllSettings
{
    private const MASK = '***REMOVED SENSITIVE VALUE***';
    private const SENSITIVE = [
        'datadirectory', 'dbhost', 'dbname', 'dbpassword', 'dbuser', 'host', 'instanceid', 'key', 'mail_domain',
        'mail_from_address', 'mail_smtphost', 'mail_smtpname', 'mail_smtppassword', 'password', 'passwordsalt',
        'secret', 'sse_c_key', 'trusted_proxies',
    ];

    public function __construct(private readonly Server $server)
    {
    }

    #[Command('config:list', '[--output [OUTPUT]] [--private] [--] [<app>]')]
    public function list(Input $input): void
    {
        $scope = $input->arguments[0] ?? 'all';
        $private = $input->has('private');
        $settings = [];
        if ($scope === 'all' || $scope === 'system') {
            $system = $this->server->config->all();
            $settings['system'] = $private ? $system : self::masked($system);
        }
        if ($scope !== 'system') {
            $rows = $this->server->appConfig->rows();
            $show = fn (array $row) => $row['is_sensitive'] && !$private ? self::MASK : AppConfig::typed($row);
            foreach ($scope === 'all' ? array_keys($rows) : [$scope] as $app) {
                $settings['apps'][$app] = array_map($show, $rows[$app] ?? []);
            }
        }
        Output::value($settings, $input->option('output') ?? 'json_pretty');
    }

    /** Not atomic: the system's keys are written before an app's key can fail. */
    #[Command('config:import', '[<file>]')]
    public function import(Input $input): void
    {
        $file = $input->arguments[0] ?? null;
        $settings = json_decode(self::read($file), true);
        self::check($settings);

        $config = new \OCP\IConfig($this->server);
        $config->setSystemValues($settings['system'] ?? []);
        foreach ($settings['apps'] ?? [] as $app => $values) {
            foreach ($values as $key => $value) {
                $value === null ? $config->deleteAppValue($app, $key) : $config->setAppValue($app, $key, $value);
            }
        }
        Output::line("Config successfully imported from: $file");
    }

    /** Without a file, real occ takes only the input that has already arrived. */
    private static function read(?string $file): string
    {
        if ($file !== null) {
            return (string) @file_get_contents($file);
        }
        stream_set_blocking(STDIN, false);
        return stream_get_contents(STDIN);
    }

    private static function check(mixed $settings): void
    {
        if (!is_array($settings) || !$settings) {
            throw new Refusal('The file must contain a valid json array');
        }
        if ($unknown = array_diff(array_keys($settings), ['system', 'apps'])) {
            throw new Refusal('Found invalid entries in root: ' . implode(', ', $unknown));
        }
        foreach ($settings['apps'] ?? [] as $app => $values) {
            foreach ($values as $key => $value) {
                if (!is_int($value) && !is_string($value) && $value !== null) {
                    throw new Refusal(
                        "Invalid app config value for \"$app\":\"$key\". "
                        . 'Only integers, strings and null (delete) are allowed.',
                    );
                }
            }
        }
    }

    private static function masked(array $settings): array
    {
        foreach ($settings as $key => $value) {
            if (in_array($key, self::SENSITIVE, true)) {
                $settings[$key] = self::MASK;
            } elseif (is_array($value)) {
                $settings[$key] = self::masked($value);
            }
        }
        return $settings;
    }
}
