<?php
// occ files:* and encryption:*. Encryption is only a flag: nothing is encrypted.

namespace StandIn\Commands;

use StandIn\Console\Command;
use StandIn\Console\Input;
use StandIn\Console\Output;
use StandIn\Refusal;
use StandIn\Server;

final class Files
{
    private const COLUMNS = ['Folders', 'Files', 'New', 'Updated', 'Removed', 'Errors', 'Elapsed time'];

    public function __construct(private readonly Server $server)
    {
    }

    #[Command('files:scan', '[--output [OUTPUT]] [--all] [--] [<user_id>...]', Command::APPS_LOADED)]
    public function scan(Input $input): void
    {
        [$began, $met, $known] = [time(), [], array_column($this->server->database->select('oc_users'), 'uid')];
        $uids = ($input->has('all') ? $known : $input->arguments)
            ?: throw new Refusal('Please specify the user id to scan, --all to scan for all users or --path=...');
        foreach ($uids as $index => $uid) {
            $number = $index + 1;
            if (in_array($uid, $known, true)) {
                Output::line("Starting scan for user $number out of " . count($uids) . " ($uid)");
                $met = [...$met, ...$this->server->files->open($uid)->scan()];
            } else {
                Output::line("Unknown user $number $uid");
            }
        }
        $counts = array_count_values($met) + ['Elapsed time' => gmdate('H:i:s', time() - $began)];
        $cells = array_map(fn ($name) => str_pad($counts[$name] ?? 0, strlen($name)), self::COLUMNS);
        $head = '| ' . implode(' | ', self::COLUMNS) . ' |';
        $rule = strtr(preg_replace('/[^|]/', '-', $head), '|', '+');
        Output::line($rule, $head, $rule, '| ' . implode(' | ', $cells) . ' |', $rule);
    }

    #[Command('files:scan-app-data', when: Command::APPS_LOADED)]
    public function scanAppData(): void
    {
        Output::line('Scanning AppData for files', '');
        $this->server->files->root()->scan("appdata_{$this->server->config->get('instanceid')}");
    }

    #[Command('files:cleanup', when: Command::APPS_LOADED)]
    public function cleanUp(): void
    {
        Output::line(
            '0 orphaned file cache entries deleted',
            '0 orphaned file cache extended entries deleted',
            '0 orphaned mount entries deleted',
        );
    }

    #[Command('encryption:status', '[--output [OUTPUT]]')]
    public function showEncryption(Input $input): void
    {
        Output::value(['enabled' => $this->isEncrypting(), 'defaultModule' => $this->module()], $input->option('output'));
    }

    /** It sets the flag even when it then fails. */
    #[Command('encryption:enable')]
    public function enableEncryption(): void
    {
        Output::line($this->isEncrypting() ? 'Encryption is already enabled' : 'Encryption enabled', '');
        $this->server->appConfig->set('core', 'encryption_enabled', 'yes');
        if (!$this->server->apps->isEnabled('encryption')) {
            throw new Refusal('No encryption module is loaded');
        }
        Output::line("Default module: {$this->module()}");
    }

    private function isEncrypting(): bool
    {
        return $this->server->appConfig->get('core', 'encryption_enabled') === 'yes';
    }

    private function module(): string
    {
        return $this->server->apps->installedVersion('encryption') === null ? '' : 'OC_DEFAULT_MODULE';
    }
}
