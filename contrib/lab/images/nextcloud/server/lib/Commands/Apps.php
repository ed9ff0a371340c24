<?php
// occ app:*.

namespace StandIn\Commands;

use StandIn\Console\Command;
use StandIn\Console\Input;
use StandIn\Console\Output;
use StandIn\Files;
use StandIn\Refusal;
use StandIn\Server;

final class Apps
{
    public function __construct(private readonly Server $server)
    {
    }

    #[Command('app:list', '[--output [OUTPUT]] [--shipped SHIPPED] [--enabled] [--disabled]')]
    public function list(Input $input): void
    {
        $apps = $this->server->apps;
        $shipped = ['true' => true, 'false' => false][$input->option('shipped')] ?? null;
        $sections = ['enabled' => [], 'disabled' => []];
        foreach ($apps->onDisk() as $id => $app) {
            if ($shipped !== null && $shipped !== $apps->isShipped($id)) {
                continue;
            }
            $installed = $apps->installedVersion($id);
            if ($apps->isEnabled($id)) {
                $sections['enabled'][$id] = $installed;
            } else {
                $sections['disabled'][$id] = $app->version . ($installed ? " (installed $installed)" : '');
            }
        }
        $sections = array_filter($sections, $input->has(...), ARRAY_FILTER_USE_KEY) ?: $sections;

        if (str_starts_with($input->option('output') ?? '', 'json')) {
            Output::value($sections, $input->option('output'));
            return;
        }
        foreach ($sections as $title => $versions) {
            Output::line(ucfirst($title) . ':');
            Output::value($versions, 'plain');
        }
    }

    #[Command('app:enable', '[-g|--groups GROUPS] [-f|--force] [--] <app-id>...')]
    public function enable(Input $input): int
    {
        $apps = $this->server->apps;
        $groups = array_values(array_filter($input->values('groups'), $this->server->users->hasGroup(...)));
        $exitCode = 0;
        foreach ($input->arguments as $id) {
            if (!$groups && $this->server->appConfig->get($id, 'enabled') === 'yes') {
                Output::line("$id already enabled");
                continue;
            }
            try {
                $apps->find($id) || $apps->download($id);
                $apps->enable($id, $groups, $input->has('force'));
                $limit = $groups ? ' for groups: ' . implode(', ', $groups) : '';
                Output::line("$id {$apps->installedVersion($id)} enabled$limit");
            } catch (Refusal $refusal) {
                Output::line($refusal->getMessage());
                $exitCode = 1;
            }
        }
        return $exitCode;
    }

    #[Command('app:disable', '<app-id>...')]
    public function disable(Input $input): int
    {
        $apps = $this->server->apps;
        $exitCode = 0;
        foreach ($input->arguments as $id) {
            if (!$apps->isEnabled($id)) {
                Output::line("No such app enabled: $id");
            } elseif ($apps->isAlwaysEnabled($id)) {
                Output::line("$id can't be disabled.");
                $exitCode = 2;
            } else {
                $apps->disable($id);
                Output::line("$id {$apps->installedVersion($id)} disabled");
            }
        }
        return $exitCode;
    }

    #[Command('app:install', '[--keep-disabled] [-f|--force] [--allow-unstable] [--] <app-id>')]
    public function install(Input $input): void
    {
        [$id] = $input->arguments;
        $apps = $this->server->apps;
        if ($apps->find($id)) {
            throw new Refusal("$id already installed");
        }
        try {
            $apps->download($id);
        } catch (Refusal $refusal) {
            throw new Refusal("Error: {$refusal->getMessage()}");
        }
        $apps->migrate($id);
        $apps->disable($id);
        Output::line("$id {$apps->installedVersion($id)} installed");
        if (!$input->has('keep-disabled')) {
            $apps->enable($id, force: $input->has('force'));
            Output::line("$id enabled");
        }
    }

    #[Command('app:remove', '[--keep-data] [--] <app-id>')]
    public function remove(Input $input): void
    {
        [$id] = $input->arguments;
        $apps = $this->server->apps;
        $app = $apps->find($id);
        if (!$app || !$apps->isEnabled($id)) {
            throw new Refusal("$id is not enabled");
        }
        if ($apps->isShipped($id)) {
            throw new Refusal("$id could not be removed as it is a shipped app");
        }
        $apps->disable($id);
        Files::remove($app->folder);
        Output::line("$id disabled", "$id $app->version removed");
    }

    #[Command('app:update', '[--all] [--showonly] [--allow-unstable] [--] [<app-id>]')]
    public function update(Input $input): void
    {
        $apps = $this->server->apps;
        $only = $input->arguments[0] ?? null;
        if ($only !== null && !$apps->find($only)) {
            throw new Refusal("$only not installed");
        }
        if ($only === null && !$input->has('all') && !$input->has('showonly')) {
            throw new Refusal('Please specify an app to update or "--all" to update all updatable apps"');
        }
        $ids = array_filter($only === null ? array_keys($apps->onDisk()) : [$only], $apps->availableUpdate(...));
        foreach ($ids as $id) {
            Output::line("$id new version available: {$apps->availableUpdate($id)}");
            if (!$input->has('showonly')) {
                $apps->download($id);
                $apps->migrate($id);
                Output::line("$id updated");
            }
        }
        if (!$ids) {
            Output::line(($only === null ? 'All apps are' : "$only is") . ' up-to-date or no updates could be found');
        }
    }
}
