<?php
// Enough WebDAV to prove a login and to keep files and folders.

namespace StandIn\Web;

use StandIn\Server;
use StandIn\Storage\Cache;
use StandIn\Storage\Home;
use StandIn\Storage\Unavailable;

final class Dav
{
    private const HOMES = '/remote.php/dav/files';

    private readonly Home $home;
    private readonly Cache $cache;

    private function __construct(private readonly Server $server, private readonly string $uid)
    {
        $this->home = $server->files->open($uid);
        $this->cache = $this->home->cache;
    }

    public static function answer(Server $server, string $url): Response
    {
        if (Front::unavailable($server)) {
            return new Response(503);
        }
        $uid = Front::user($server);
        if ($uid === null) {
            return Response::unauthorized();
        }
        try {
            return (new self($server, $uid))->dispatch($_SERVER['REQUEST_METHOD'], $url);
        } catch (Unavailable $error) {
            file_put_contents('php://stderr', "$url: {$error->getMessage()}\n");
            return new Response(503);
        }
    }

    private function dispatch(string $method, string $url): Response
    {
        $path = $this->pathOf($url);
        $row = $path === null ? null : $this->home->find($path);
        if ($path === null || (!$row && !in_array($method, ['PUT', 'MKCOL'], true))) {
            return new Response(404);
        }
        return match ($method) {
            'PROPFIND' => $this->describe($row),
            'GET', 'HEAD' => new Response(200, $this->cache->isFolder($row) ? '' : $this->home->read($row),
                ['Content-Type' => 'application/octet-stream']),
            'PUT' => new Response($this->upload($path, $row)),
            'MKCOL' => new Response($this->createFolder($path, $row)),
            'MOVE' => new Response($this->move($row)),
            'DELETE' => new Response($this->delete($row)),
            default => new Response(501),
        };
    }

    /** The path in the home, or null for a URL that leads elsewhere. */
    private function pathOf(string $url): ?string
    {
        $home = preg_quote(self::HOMES . "/$this->uid", '#');
        $isInside = preg_match("#^$home((?:/(?!\.\.?(?:/|$))[^/\\x00]+)*)/?$#iD", rawurldecode($url), $match);
        return $isInside ? "files$match[1]" : null;
    }

    private function hasParent(string $path): bool
    {
        return $this->cache->isFolder($this->home->find(Cache::parentOf($path)));
    }

    private function describe(array $row): Response
    {
        $rows = [$row, ...(($_SERVER['HTTP_DEPTH'] ?? '1') === '0' ? [] : $this->cache->children($row))];
        $asked = file_get_contents('php://input');
        return new Response(
            207,
            "<?xml version=\"1.0\"?>\n<d:multistatus xmlns:d=\"DAV:\" xmlns:oc=\"http://owncloud.org/ns\">"
            . implode(array_map(fn (array $each) => $this->entry($each, $asked), $rows)) . "</d:multistatus>\n",
            ['Content-Type' => 'application/xml; charset=utf-8'],
        );
    }

    private function entry(array $row, string $asked): string
    {
        $isFolder = $this->cache->isFolder($row);
        $path = $this->uid . substr($row['path'], strlen('files')) . ($isFolder ? '/' : '');
        $href = self::HOMES . '/' . str_replace('%2F', '/', rawurlencode($path));
        $properties = $isFolder ? '<d:resourcetype><d:collection/></d:resourcetype>'
            : "<d:resourcetype/><d:getcontentlength>{$row['size']}</d:getcontentlength>";
        $onRequest = ['fileid' => $row['fileid'], 'data-fingerprint' => $this->server->config->get('data-fingerprint')];
        foreach ($onRequest as $name => $value) {
            $properties .= str_contains($asked, $name) ? "<oc:$name>$value</oc:$name>" : '';
        }
        return "<d:response><d:href>$href</d:href><d:propstat><d:prop>$properties</d:prop>"
            . '<d:status>HTTP/1.1 200 OK</d:status></d:propstat></d:response>';
    }

    private function upload(string $path, ?array $row): int
    {
        if ($this->cache->isFolder($row) || !$this->hasParent($path)) {
            return $row ? 409 : 404;
        }
        if ($row && $this->server->apps->isEnabled('files_versions')) {
            $this->home->write('files_versions' . substr($path, strlen('files')) . ".v{$row['mtime']}", $this->home->read($row));
        }
        $this->home->write($path, file_get_contents('php://input'));
        return $row ? 204 : 201;
    }

    private function createFolder(string $path, ?array $row): int
    {
        if ($row || !$this->hasParent($path)) {
            return $row ? 405 : 409;
        }
        $this->home->createFolder($path);
        return 201;
    }

    private function move(array $row): int
    {
        $target = $this->pathOf((string) parse_url($_SERVER['HTTP_DESTINATION'] ?? '', PHP_URL_PATH));
        if ($target === null || str_starts_with("{$row['path']}/", "$target/")) {
            return 403;
        }
        if (!$this->hasParent($target) || str_starts_with($target, "{$row['path']}/")) {
            return 409;
        }
        $replaced = $this->home->find($target);
        if ($replaced && ($_SERVER['HTTP_OVERWRITE'] ?? 'T') === 'F') {
            return 412;
        }
        $status = $replaced ? $this->delete($replaced) : 201;
        $this->home->move($row, $target);
        return $status;
    }

    private function delete(array $row): int
    {
        if ($row['path'] === 'files') {
            return 403;
        }
        if ($this->server->apps->isEnabled('files_trashbin')) {
            $this->home->move($row, "files_trashbin/files/{$row['name']}.d" . time());
        } else {
            $this->home->delete($row['path']);
        }
        return 204;
    }
}
