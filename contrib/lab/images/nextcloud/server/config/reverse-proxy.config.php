<?php
// How the outside sees this server, from OVERWRITE* and the proxies' variables.

use StandIn\Env;

$CONFIG = array_filter([
    'overwritehost' => Env::text('OVERWRITEHOST'),
    'overwriteprotocol' => Env::text('OVERWRITEPROTOCOL'),
    'overwrite.cli.url' => Env::text('OVERWRITECLIURL'),
    'overwritewebroot' => Env::text('OVERWRITEWEBROOT'),
    'overwritecondaddr' => Env::text('OVERWRITECONDADDR'),
    'trusted_proxies' => Env::words('TRUSTED_PROXIES'),
    'forwarded_for_headers' => Env::words('FORWARDED_FOR_HEADERS'),
]);
