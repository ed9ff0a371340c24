<?php
// The commands of user_oidc 8.6 that set and show providers. Only the real one encrypts the secret.

namespace StandIn\Commands;

use StandIn\Console\Command;
use StandIn\Console\Input;
use StandIn\Console\Output;
use StandIn\Refusal;
use StandIn\Server;

final class Oidc
{
    private const TABLE = 'oc_user_oidc_providers';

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
        $name = ['identifier' => $input->arguments[0]];
        $stored = $this->server->database->select(self::TABLE, $name)[0] ?? null;
        $given = array_filter([
            'client_id' => $input->option('clientid'),
            'discovery_endpoint' => $input->option('discoveryuri'),
            'client_secret' => self::secret($input),
        ], fn (?string $value) => $value !== null);

        if ($stored && $given) {
            $this->server->database->put(self::TABLE, ['id' => $stored['id']], $given + $stored);
        } elseif ($stored) {
            Output::value(self::shown($stored), $input->option('output'));
        } elseif (count($given) === 3) {
            $this->server->database->insert(self::TABLE, $name + $given + ['scope' => 'openid email profile']);
        } else {
            Output::line($given ? 'Provider must be created. All provider parameters required.' : 'Provider not found');
            return 255;
        }
        return 0;
    }

    /** One JSON object for each, with its secret. */
    #[Command('user_oidc:providers', '[--output [OUTPUT]]', Command::APPS_LOADED, app: 'user_oidc')]
    public function providers(Input $input): void
    {
        foreach ($this->server->database->select(self::TABLE) as $row) {
            $provider = self::shown($row) + ['clientSecret' => $row['client_secret']];
            Output::value($provider, $input->option('output') ?? 'json_pretty');
        }
    }

    private static function shown(array $row): array
    {
        return [
            'id' => (int) $row['id'],
            'identifier' => $row['identifier'],
            'clientId' => $row['client_id'],
            'discoveryEndpoint' => $row['discovery_endpoint'],
            'scope' => $row['scope'],
        ];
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
