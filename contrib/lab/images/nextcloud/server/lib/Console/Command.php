<?php
// Marks a method under Commands/ as an occ command. The method takes an Input and
// returns the exit code, or nothing for 0.

namespace StandIn\Console;

#[\Attribute(\Attribute::TARGET_METHOD)]
final class Command
{
    /** The states of the server in which a command exists. */
    public const ALWAYS = 'always';
    public const BEFORE_INSTALL = 'before install';
    public const INSTALLED = 'installed';
    public const APPS_LOADED = 'apps loaded';

    /**
     * @param string $usage as real occ prints it; Input takes the options and arguments from it
     * @param ?string $app the app that brings the command, and must be enabled
     */
    public function __construct(
        public readonly string $name,
        public readonly string $usage = '',
        public readonly string $when = self::INSTALLED,
        public readonly ?string $app = null,
    ) {
    }
}
