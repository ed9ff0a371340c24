<?php
// Enough WebDAV to prove a login and to keep files: one flat folder for each account.

namespace StandIn\Web;

use StandIn\Files;
use StandIn\Server;

final class Dav
{
    private const HOMES = '/remote.php/dav/files';

    private function __construct(private readonly Files $files, private readonly string $uid)
    {
    }

    public static function answer(Server $server, string $path): Response
    {
        if ($unavailable = Front::unavailable($server)) {
            return $unavailable;
        }
        $uid = Front::user($server);
        if ($uid === null) {
            return Response::unauthorized();
        }
        $home = preg_quote(self::HOMES . "/$uid", '#');
        if (!preg_match("#^$home(?:/(?!\.\.?$)([^/\\x00]*))?$#iD", rawurldecode($path), $match)) {
            return new Response(404);
        }

        $dav = new self($server->files, $uid);
        $name = $match[1] ?? '';
        return match ($_SERVER['REQUEST_METHOD']) {
            'PROPFIND' => $dav->describe($name),
            'GET', 'HEAD' => $dav->download($name),
            'PUT' => $dav->upload($name),
            default => new Response(501),
        };
    }

    private function describe(string $name): Response
    {
        $sizes = $this->files->list($this->uid);
        if ($name !== '' && !isset($sizes[$name])) {
            return new Response(404);
        }
        $entries = $name === '' ? $this->entry('', '<d:resourcetype><d:collection/></d:resourcetype>') : '';
        $children = ($_SERVER['HTTP_DEPTH'] ?? '1') === '0' ? [] : $sizes;
        foreach ($name === '' ? $children : [$name => $sizes[$name]] as $file => $size) {
            $entries .= $this->entry($file, "<d:resourcetype/><d:getcontentlength>$size</d:getcontentlength>");
        }
        return new Response(
            207,
            "<?xml version=\"1.0\"?>\n<d:multistatus xmlns:d=\"DAV:\">$entries</d:multistatus>\n",
            ['Content-Type' => 'application/xml; charset=utf-8'],
        );
    }

    private function entry(string $name, string $properties): string
    {
        $href = self::HOMES . '/' . rawurlencode($this->uid) . '/' . rawurlencode($name);
        return "<d:response><d:href>$href</d:href><d:propstat><d:prop>$properties</d:prop>"
            . '<d:status>HTTP/1.1 200 OK</d:status></d:propstat></d:response>';
    }

    private function download(string $name): Response
    {
        $content = $this->files->read($this->uid, $name);
        return $content === null
            ? new Response(404)
            : new Response(200, $content, ['Content-Type' => 'application/octet-stream']);
    }

    private function upload(string $name): Response
    {
        if ($name === '') {
            return new Response(409);
        }
        $existed = isset($this->files->list($this->uid)[$name]);
        $this->files->write($this->uid, $name, file_get_contents('php://input'));
        return new Response($existed ? 204 : 201);
    }
}
