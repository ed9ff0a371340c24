<?php
// Odds and ends, for scripts.

namespace OCP;

final class Util
{
    public static function needUpgrade(): bool
    {
        return \StandIn\Server::instance()->needsUpgrade();
    }
}
