<?php
// How a script that has loaded lib/base.php gets Nextcloud's services. The real ones are interfaces,
// and have many more methods.

namespace OCP;

final class Server
{
    public static function get(string $service): object
    {
        static $made = [];
        $server = \StandIn\Server::instance();
        if (!$made) {
            $server->boot();
        }
        if (!$server->isInstalled() && !in_array($service, [IConfig::class, \OC\Console\Application::class], true)) {
            throw new \Exception('Not installed');
        }
        return $made[$service] ??= new $service($server);
    }
}
