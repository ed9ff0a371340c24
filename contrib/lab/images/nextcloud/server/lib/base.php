<?php
// What every entry point loads first.

/** Configuration files written for real Nextcloud find its folder here. */
final class OC
{
    public static string $SERVERROOT;
}

OC::$SERVERROOT = dirname(__DIR__);

spl_autoload_register(function (string $class): void {
    if (str_starts_with($class, 'StandIn\\')) {
        require __DIR__ . strtr(substr($class, strlen('StandIn')), '\\', '/') . '.php';
    } elseif (preg_match('/^(OC[AP]?|Symfony)\\\\/', $class)) {
        require __DIR__ . '/' . strtr($class, '\\', '/') . '.php';
    }
});
