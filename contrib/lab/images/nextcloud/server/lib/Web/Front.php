<?php
// What every HTTP request passes through.

namespace StandIn\Web;

use StandIn\Server;

final class Front
{
    /** @param callable(Server, string): Response $answer also gets the path */
    public static function serve(callable $answer): void
    {
        try {
            $server = Server::instance();
            $server->boot();
            $path = explode('?', $_SERVER['REQUEST_URI'])[0];
            $problem = $server->dataFolderProblem();
            $response = $problem ? Response::page(503, $problem) : self::refuseHost($server, $path) ?? $answer($server, $path);
        } catch (\Throwable $error) {
            file_put_contents('php://stderr', "{$_SERVER['REQUEST_URI']}: {$error->getMessage()}\n");
            $response = Response::page(500, 'Internal Server Error');
        }
        $response->send();
    }

    /** The 503 for a server that cannot take users now, or null. */
    public static function unavailable(Server $server): ?Response
    {
        $retry = ['Retry-After' => 120];
        return match (true) {
            $server->inMaintenance()
                => Response::page(503, 'Maintenance mode', ['X-Nextcloud-Maintenance-Mode' => 1] + $retry),
            $server->needsUpgrade() => Response::page(503, 'Update needed', $retry),
            !$server->isInstalled() => Response::page(503, 'Not installed'),
            default => null,
        };
    }

    /** The account that the request's Basic credentials open, or null. */
    public static function user(Server $server): ?string
    {
        return $server->users->logIn($_SERVER['PHP_AUTH_USER'] ?? '', $_SERVER['PHP_AUTH_PW'] ?? '');
    }

    private static function refuseHost(Server $server, string $path): ?Response
    {
        if (!$server->isInstalled() || $server->config->get('overwritehost')
            || self::isTrusted($_SERVER['HTTP_HOST'] ?? '', $server->config->get('trusted_domains'))) {
            return null;
        }
        return $path === '/status.php'
            ? new Response(400, '{"error": "Trusted domain error.", "code": 15}', ['Content-Type' => 'application/json'])
            : Response::page(400, 'Access through untrusted domain');
    }

    private static function isTrusted(string $hostAndPort, mixed $domains): bool
    {
        $host = preg_replace('/:\d+$/', '', $hostAndPort);
        if (in_array($host, ['localhost', '127.0.0.1', '[::1]'], true)) {
            return true;
        }
        foreach (is_array($domains) ? array_filter($domains, is_string(...)) : [] as $domain) {
            $pattern = str_replace('\*', '[-.a-z0-9]*', preg_quote($domain, '/'));
            if (preg_grep("/^$pattern$/i", [$host, $hostAndPort])) {
                return true;
            }
        }
        return false;
    }
}
