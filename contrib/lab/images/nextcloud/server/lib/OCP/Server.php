<?php
// How a script that has loaded lib/base.php gets Nextcloud's services. The real ones are interfaces,
// and have many more methods.

namespace OCP;

final class Server
{
    public static function get(string $service): object
    {
        $server = \StandIn\Server::instance();
        $server->boot();
        return $server->isInstalled() ? new $service($server) : throw new \Exception('Not installed');
    }
}
