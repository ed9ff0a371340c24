<?php
// What occ and cron.php check before they do anything.

namespace StandIn\Console;

use StandIn\Server;

final class Startup
{
    /** Returns the exit code. */
    public static function run(callable $program): int
    {
        try {
            $server = Server::instance();
            if (!$server->config->isWritable() && !$server->config->get('config_is_read_only')) {
                self::explainUnwritable($server);
                return 0; // as the real one does, though nothing was done
            }
            $server->boot();
            $owner = @fileowner($server->config->file);
            if ($owner !== false && $owner !== posix_getuid()) {
                self::explainWrongUser($owner);
                return 1;
            }
            return $program($server);
        } catch (\Throwable $error) {
            echo "An unhandled exception has been thrown:\n$error";
            return 1;
        }
    }

    private static function explainUnwritable(Server $server): void
    {
        Output::line(
            'Cannot write into "config" directory!',
            'This can usually be fixed by giving the web server write access to the config directory.',
            '',
            'But, if you prefer to keep config.php file read only, set the option "config_is_read_only" to true in it.',
            "See {$server->manualPage('admin-config')}",
        );
    }

    private static function explainWrongUser(int $owner): void
    {
        Output::line(
            'Console has to be executed with the user that owns the file config/config.php',
            'Current user id: ' . posix_getuid(),
            "Owner id of config.php: $owner",
            "Try adding 'sudo -u #$owner' to the beginning of the command (without the single quotes)",
            "If running with 'docker exec' try adding the option '-u $owner' to the docker command "
            . '(without the single quotes)',
        );
    }
}
