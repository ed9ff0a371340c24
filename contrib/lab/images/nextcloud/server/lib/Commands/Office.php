<?php
// The command with which Nextcloud Office asks its server what that can do. It speaks only plain HTTP here.

namespace StandIn\Commands;

use StandIn\Console\Command;
use StandIn\Console\Input;
use StandIn\Console\Output;
use StandIn\Server;

final class Office
{
    private const APP = 'richdocuments';

    public function __construct(private readonly Server $server)
    {
    }

    #[Command(
        'richdocuments:activate-config',
        '[-w|--wopi-url WOPI-URL] [-c|--callback-url CALLBACK-URL]',
        Command::APPS_LOADED,
        app: self::APP,
    )]
    public function activate(Input $input): int
    {
        $settings = $this->server->appConfig;
        if ($input->option('wopi-url') !== null) {
            $settings->set(self::APP, 'wopi_url', $input->option('wopi-url'));
        }
        $settings->set(self::APP, 'wopi_callback_url', $input->option('callback-url') ?? '');
        $url = rtrim($settings->get(self::APP, 'wopi_url') ?? '', '/');
        Output::line('Checking configuration', "🛈 Configured WOPI URL: $url", '');

        $answers = [];
        foreach (['discovery', 'capabilities'] as $endpoint) {
            $patience = stream_context_create(['http' => ['timeout' => 5]]);
            $answers[$endpoint] = @file_get_contents("$url/hosting/$endpoint", context: $patience);
            if (!$answers[$endpoint]) {
                Output::line("Failed to fetch $endpoint endpoint from $url", error_get_last()['message'] ?? '');
                return 1;
            }
            Output::line("✓ Fetched /hosting/$endpoint endpoint");
        }
        if (!preg_match('#urlsrc="(https?://[^/"]+)#', $answers['discovery'], $public)) {
            Output::line('Failed to determine public URL from discovery response');
            return 1;
        }
        $settings->set(self::APP, 'public_wopi_url', $public[1]);
        return 0;
    }
}
