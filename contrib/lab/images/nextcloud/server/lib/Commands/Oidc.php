<?php
// occ user_oidc:provider, with the options of user_oidc 8.4 that set and show one provider.
// Providers are kept as that app's settings, where the real one has a table.

namespace StandIn\Commands;

use StandIn\Console\Command;
use StandIn\Console\Input;
use StandIn\Console\Output;
use StandIn\Refusal;
use StandIn\Server;

final class Oidc
{
    public function __construct(private readonly Server $server)
    {
    }

    #[Command(
        'user_oidc:provider',
        '[-c|--clientid CLIENTID] [-s|--clientsecret CLIENTSECRET] [--clientsecret-env CLIENTSECRET-ENV] '
        . '[-d|--discoveryuri DISCOVERYURI] [--output [OUTPUT]] [--] <identifier>',
        Command::APPS_LOADED,
        app: 'user_oidc',
    )]
    public function provider(Input $input): int
    {
        [$identifier] = $input->arguments;
        $key = "provider-$identifier";
        $stored = json_decode($this->server->appConfig->get('user_oidc', $key) ?? '[]', true);
        $given = array_filter([
            'clientId' => $input->option('clientid'),
            'discoveryEndpoint' => $input->option('discoveryuri'),
            'clientSecret' => self::secret($input),
        ], fn (?string $value) => $value !== null);

        if ($given) {
            $provider = ['identifier' => $identifier] + $given + $stored;
            $this->server->appConfig->set('user_oidc', $key, json_encode($provider));
        } elseif ($stored) {
            Output::value(array_diff_key($stored, ['clientSecret' => true]), $input->option('output'));
        } else {
            Output::line('Provider not found');
            return 255;
        }
        return 0;
    }

    private static function secret(Input $input): ?string
    {
        $variable = $input->option('clientsecret-env');
        if ($variable === null) {
            return $input->option('clientsecret');
        }
        return trim((string) getenv($variable)) ?: throw new Refusal("The variable $variable is not set");
    }
}
