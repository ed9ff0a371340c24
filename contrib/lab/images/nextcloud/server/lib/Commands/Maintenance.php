<?php
// occ status and the commands that keep an instance in order.

namespace StandIn\Commands;

use StandIn\Console\Command;
use StandIn\Console\Input;
use StandIn\Console\Output;
use StandIn\Server;

final class Maintenance
{
    public function __construct(private readonly Server $server)
    {
    }

    #[Command('status', '[--output [OUTPUT]] [-e|--exit-code]', Command::ALWAYS)]
    public function status(Input $input): int
    {
        if ($input->has('exit-code')) {
            return $this->server->inMaintenance() ? 1 : ($this->server->needsUpgrade() ? 2 : 0);
        }
        Output::value($this->server->status(), $input->option('output'));
        return 0;
    }

    #[Command('maintenance:mode', '[--on] [--off]')]
    public function mode(Input $input): void
    {
        $isOn = $this->server->inMaintenance();
        $wanted = $input->has('on') ? true : ($input->has('off') ? false : null);
        $state = ($wanted ?? $isOn) ? 'enabled' : 'disabled';
        if ($wanted === null) {
            Output::line("Maintenance mode is currently $state");
        } elseif ($wanted === $isOn) {
            Output::line("Maintenance mode already $state");
        } else {
            $this->server->config->set(['maintenance' => $wanted]);
            Output::line("Maintenance mode $state");
        }
    }

    /** The real one runs in maintenance mode and then puts back what it found, so it writes config.php. */
    #[Command('maintenance:repair', '[--include-expensive]')]
    public function repair(): void
    {
        $wasInMaintenance = $this->server->inMaintenance();
        $this->server->config->set(['maintenance' => true]);
        Output::line(' - Repair MySQL collation', ' - Clean tags and favorites', ' - Repair invalid shares');
        Output::warn('    0 [>---------------------------]    0 [->--------------------------]');
        $this->server->config->set(['maintenance' => $wasInMaintenance]);
    }

    #[Command('maintenance:data-fingerprint')]
    public function renewFingerprint(): void
    {
        $fingerprint = md5(time());
        $this->server->config->set(['data-fingerprint' => $fingerprint]);
        Output::line("Updated data-fingerprint to $fingerprint");
    }

    /** The stand-in's web server reads no such file. */
    #[Command('maintenance:update:htaccess')]
    public function updateHtaccess(): void
    {
        Output::line('.htaccess has been updated');
    }

    #[Command('background:cron')]
    public function useCron(): void
    {
        $this->server->appConfig->set('core', 'backgroundjobs_mode', 'cron');
        Output::line("Set mode for background jobs to 'cron'");
    }
}
