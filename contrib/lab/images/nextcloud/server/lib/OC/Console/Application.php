<?php
// occ, for a script that runs several commands in one start.

namespace OC\Console;

use Symfony\Component\Console\Input\ArgvInput;
use Symfony\Component\Console\Output\ConsoleOutput;

final class Application
{
    private readonly \StandIn\Console\Application $console;
    private bool $exits = true;

    public function __construct(\StandIn\Server $server)
    {
        $this->console = new \StandIn\Console\Application($server);
    }

    public function loadCommands(ArgvInput $input, ConsoleOutput $output): void
    {
        $this->console->load($input->words);
    }

    public function setAutoExit(bool $boolean): void
    {
        $this->exits = $boolean;
    }

    public function run(ArgvInput $input): int
    {
        $code = $this->console->run($input->words);
        return $this->exits ? exit($code) : $code;
    }
}
