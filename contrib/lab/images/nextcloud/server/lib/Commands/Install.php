<?php
// occ maintenance:install.

namespace StandIn\Commands;

use StandIn\Console\Command;
use StandIn\Console\Input;
use StandIn\Console\Output;
use StandIn\Refusal;
use StandIn\Server;

final class Install
{
    public function __construct(private readonly Server $server)
    {
    }

    #[Command(
        'maintenance:install',
        '[--database DATABASE] [--database-name DATABASE-NAME] [--database-host DATABASE-HOST] '
        . '[--database-port DATABASE-PORT] [--database-user DATABASE-USER] [--database-pass [DATABASE-PASS]] '
        . '[--database-table-space [DATABASE-TABLE-SPACE]] [--disable-admin-user] [--admin-user ADMIN-USER] '
        . '[--admin-pass ADMIN-PASS] [--admin-email [ADMIN-EMAIL]] [--data-dir DATA-DIR]',
        Command::BEFORE_INSTALL,
    )]
    public function install(Input $input): void
    {
        if (!$input->has('disable-admin-user') && (string) $input->option('admin-pass') === '') {
            throw new Refusal('Set an admin password.');
        }
        $data = $input->option('data-dir') ?? "{$this->server->root}/data";
        if (!(is_dir($data) || @mkdir($data, recursive: true)) || !is_writable($data)) {
            throw new Refusal("Cannot create or write into the data directory $data");
        }

        $config = $this->server->config;
        $config->set([
            'passwordsalt' => bin2hex(random_bytes(15)),
            'secret' => bin2hex(random_bytes(24)),
            'trusted_domains' => $config->get('trusted_domains', ['localhost']),
            'datadirectory' => $data,
            'version' => $this->server->version,
            'overwrite.cli.url' => $config->get('overwrite.cli.url', 'http://localhost'),
            'instanceid' => 'oc' . bin2hex(random_bytes(5)),
        ] + self::databaseSettings($input));
        try {
            $config->set($this->server->database->createOwnRole());
            $this->server->database->createTables();
        } catch (\PDOException $error) {
            throw new Refusal("Error while trying to initialise the database: {$error->getMessage()}");
        }
        $this->server->database->transaction(function () use ($input): void {
            $this->createAdmin($input);
            $this->server->files->createRoot();
            $this->server->apps->enableDefaults();
            $this->server->appConfig->set('core', 'indexed_major', $this->server->major());
            $this->server->appConfig->set('core', 'installedat', (string) microtime(true));
        });
        $config->set(['installed' => true]);
        Output::line('Nextcloud was successfully installed');
    }

    private static function databaseSettings(Input $input): array
    {
        $type = $input->option('database') ?? 'sqlite';
        return match ($type) {
            'sqlite' => ['dbtype' => 'sqlite3', 'dbname' => $input->option('database-name') ?? 'owncloud'],
            'pgsql', 'mysql' => [
                'dbtype' => $type,
                'dbname' => $input->option('database-name'),
                'dbhost' => $input->option('database-host') ?? 'localhost',
                'dbport' => $input->option('database-port') ?? '',
                'dbtableprefix' => 'oc_',
                'dbuser' => $input->option('database-user'),
                'dbpassword' => $input->option('database-pass'),
            ],
            default => throw new \InvalidArgumentException("Database <$type> is not supported."),
        };
    }

    /** No password policy is in force yet, so any password will do. */
    private function createAdmin(Input $input): void
    {
        if ($input->has('disable-admin-user')) {
            return;
        }
        $uid = $input->option('admin-user') ?? 'admin';
        $this->server->users->create($uid, $input->option('admin-pass'));
        $this->server->users->join($uid, 'admin');
        $this->server->users->setSetting($uid, 'settings', 'email', $input->option('admin-email'));
        $this->server->files->open($uid);
    }
}
