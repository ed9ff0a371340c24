<?php
// The status, the login page and who is logged in.

namespace StandIn\Web;

use StandIn\Server;

final class Pages
{
    public static function status(Server $server): Response
    {
        // The same fields as occ status, in another order.
        $status = array_replace(array_flip(['installed', 'maintenance', 'needsDbUpgrade']), $server->status());
        return new Response(200, json_encode($status), ['Content-Type' => 'application/json']);
    }

    public static function page(Server $server, string $path): Response
    {
        if (!$server->isInstalled()) {
            return Response::page(200, 'Create an admin account');
        }
        $protocol = $server->config->get('overwriteprotocol') ?: 'http';
        $host = $server->config->get('overwritehost') ?: $_SERVER['HTTP_HOST'];
        return Front::unavailable($server) ?? match (preg_replace('#^/index\.php#', '', $path)) {
            '', '/' => new Response(302, '', ['Location' => "$protocol://$host/index.php/login"]),
            '/login' => Response::page(200, 'Log in to Nextcloud'),
            '/apps/theming/image/logo', '/apps/theming/image/favicon', '/apps/theming/image/background'
                => self::image($server, basename($path)),
            default => Response::page(404, 'Page not found'),
        };
    }

    private static function image(Server $server, string $key): Response
    {
        $images = new \OCA\Theming\ImageManager($server);
        $type = ['Content-Type' => $server->appConfig->get('theming', "{$key}Mime")];
        return $images->hasImage($key) ? new Response(200, $images->getImage($key)->getContent(), $type) : new Response(404);
    }

    public static function currentUser(Server $server, string $path): Response
    {
        if ($unavailable = Front::unavailable($server)) {
            return $unavailable;
        }
        if ($path !== '/ocs/v2.php/cloud/user') {
            return new Response(404);
        }
        $uid = Front::user($server);
        if ($uid === null) {
            return Response::unauthorized();
        }
        $answer = ['ocs' => [
            'meta' => ['status' => 'ok', 'statuscode' => 200, 'message' => 'OK'],
            'data' => [
                'enabled' => true,
                'id' => $uid,
                'email' => $server->users->setting($uid, 'settings', 'email'),
                'groups' => $server->users->groupsOf($uid),
            ],
        ]];
        return new Response(200, json_encode($answer), ['Content-Type' => 'application/json; charset=utf-8']);
    }
}
