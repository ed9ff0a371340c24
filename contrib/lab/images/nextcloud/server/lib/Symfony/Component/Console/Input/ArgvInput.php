<?php
// A command line, for a script that runs occ's commands.

namespace Symfony\Component\Console\Input;

final class ArgvInput
{
    /** @var string[] without the program's name */
    public readonly array $words;

    public function __construct(?array $argv = null)
    {
        $this->words = array_slice($argv ?? $_SERVER['argv'], 1);
    }
}
