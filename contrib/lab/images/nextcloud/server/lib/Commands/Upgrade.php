<?php
// occ upgrade, and the indices that it leaves missing.

namespace StandIn\Commands;

use StandIn\Console\Command;
use StandIn\Console\Output;
use StandIn\Server;

final class Upgrade
{
    public function __construct(private readonly Server $server)
    {
    }

    #[Command('upgrade')]
    public function upgrade(): int
    {
        if (!$this->server->needsUpgrade()) {
            return $this->explainNothingToDo();
        }
        // Maintenance mode that was already on, also from a run that was killed, stays on.
        $wasInMaintenance = $this->server->inMaintenance();
        $logLevel = $this->server->config->get('loglevel', 2);
        Output::line('Setting log level to debug');
        $this->server->config->set(['loglevel' => 0]);
        if (!$wasInMaintenance) {
            $this->server->config->set(['maintenance' => true]);
            Output::line('Turned on maintenance mode');
        }

        try {
            $this->upgradeCore();
            $this->upgradeApps();
        } catch (\Exception $error) {
            Output::line(
                get_class($error) . ": {$error->getMessage()}",
                'Update failed',
                'Maintenance mode is kept active',
                'Resetting log level',
            );
            return 5;
        } finally {
            $this->server->config->set(['loglevel' => $logLevel]);
        }

        $this->server->config->set(['version' => $this->server->version, 'maintenance' => $wasInMaintenance]);
        Output::line(
            'Starting code integrity check...',
            'Finished code integrity check',
            'Update successful',
            $wasInMaintenance ? 'Maintenance mode is kept active' : 'Turned off maintenance mode',
            'Resetting log level',
        );
        return 0;
    }

    #[Command('db:add-missing-indices')]
    public function addMissingIndices(): void
    {
        if ((int) $this->server->appConfig->get('core', 'indexed_major') === $this->server->major()) {
            return;
        }
        Output::line(
            'Adding additional properties_name_path_user index to the oc_properties table, this can take some time...',
            'oc_properties table updated successfully.',
        );
        $this->server->appConfig->set('core', 'indexed_major', $this->server->major());
    }

    private function explainNothingToDo(): int
    {
        if ($this->server->inMaintenance()) {
            Output::line('Nextcloud is in maintenance mode', 'Maybe an upgrade is already in process.');
            return 2;
        }
        Output::line(
            'No upgrade required.',
            '',
            'Note: This command triggers the upgrade actions associated with a new version. '
            . "The new version's updated source files must be deployed in advance.",
            "See the upgrade documentation: {$this->server->manualPage('admin-update')} for more information.",
        );
        return 0;
    }

    private function upgradeCore(): void
    {
        $majors = $this->server->major() - (int) $this->server->dataVersion();
        if ($majors > 1) {
            throw new \Exception('Updates between multiple major versions and downgrades are unsupported.');
        }
        $this->server->files->markDataFolder();
        Output::line('Updating database schema', 'Updated database');
        if ($majors === 1) {
            Output::warn(" Starting ...\n    0/0 [>---------------------------]   0%");
        }
    }

    /** An app that no longer fits stays disabled, unless the store has a version that does. */
    private function upgradeApps(): void
    {
        $apps = $this->server->apps;
        foreach (array_keys($apps->enabled()) as $id) {
            $fits = $apps->isCompatible($id);
            if (!$fits) {
                Output::line("Disabled incompatible app: $id");
            }
            if ($apps->availableUpdate($id)) {
                Output::line("Update app $id from App Store");
                $apps->download($id);
            } elseif (!$fits) {
                $apps->disable($id);
            }
        }
        foreach ($apps->outdated() as $id => $app) {
            Output::line("Updating <$id> ...");
            $apps->migrate($id);
            Output::line("Updated <$id> to $app->version");
        }
        $apps->enableDefaults();
    }
}
