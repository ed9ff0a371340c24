<?php
// occ: says what state the server is in, finds the command and runs it.

namespace StandIn\Console;

use StandIn\Refusal;
use StandIn\Server;

final class Application
{
    private array $commands = [];

    public function __construct(private readonly Server $server)
    {
    }

    /** Fixes the list of commands, so an app that is enabled later in this start has none. */
    public function load(array $words): self
    {
        [$name, , $given] = self::split($words);
        Output::$quiet = $given('-q', '--quiet');
        if (!$given('--no-warnings')) {
            $this->warn($name);
        }
        if ($problem = $this->server->dataFolderProblem()) {
            Output::line($problem, '');
            throw new \Exception('Environment not properly prepared.');
        }
        $this->commands = $this->commands();
        return $this;
    }

    /** Returns the exit code. */
    public function run(array $words): int
    {
        [$name, $words, $given] = self::split($words);
        if ($given('-V', '--version')) {
            Output::line("Nextcloud {$this->server->versionString}");
            return 0;
        }

        $commands = $this->commands;
        try {
            $name = $this->choose($name, array_keys($commands), !$given('-n', '--no-interaction', '-q', '--quiet'));
        } catch (UsageError $error) {
            fwrite(STDERR, "\n" . Output::box($error->getMessage()));
            return 1;
        }
        return $name === null ? 1 : $this->execute($words, ...$commands[$name]);
    }

    /** The command's name, the other words, and a function that says whether one of some flags is given. */
    private static function split(array $words): array
    {
        $end = array_search('--', $words, true);
        $beforeEnd = $end === false ? $words : array_slice($words, 0, $end);
        $position = array_key_first(preg_grep('/^-/', $words, PREG_GREP_INVERT));
        $name = $position === null ? 'list' : array_splice($words, $position, 1)[0];
        return [$name, $words, fn (string ...$flags) => (bool) array_intersect($flags, $beforeEnd)];
    }

    private function warn(string $name): void
    {
        if (!function_exists('pcntl_signal')) {
            Output::line(
                'The process control (PCNTL) extensions are required in case you want to interrupt long running '
                . 'commands - see https://www.php.net/manual/en/book.pcntl.php',
                "Additionally the function 'pcntl_signal' and 'pcntl_signal_dispatch' need to be enabled in your php.ini.",
            );
        }
        $memory = ini_parse_quantity(ini_get('memory_limit'));
        if ($memory > 0 && $memory < 512 << 20) {
            Output::warn("The current PHP memory limit is below the recommended value of 512MB.\n");
        }

        $limited = 'only a limited number of commands are available';
        Output::warn(match (true) {
            !$this->server->isInstalled() => $name === 'maintenance:install' ? ''
                : "Nextcloud is not installed - $limited\n",
            $this->server->needsUpgrade() => $name === 'upgrade' ? ''
                : "Nextcloud or one of the apps require upgrade - $limited\n"
                . "You may use your browser or the occ upgrade command to do the upgrade\n",
            $this->server->inMaintenance() => in_array($name, ['status', 'maintenance:mode'], true) ? ''
                : "Nextcloud is in maintenance mode, no apps are loaded.\nCommands provided by apps are unavailable.\n",
            default => '',
        });
    }

    /** Maps the name of each command that exists now to its Command and its method. */
    private function commands(): array
    {
        $installed = $this->server->isInstalled();
        $exists = [
            Command::ALWAYS => true,
            Command::BEFORE_INSTALL => !$installed,
            Command::INSTALLED => $installed,
            Command::APPS_LOADED => $installed && !$this->server->inMaintenance() && !$this->server->needsUpgrade(),
        ];
        $commands = [];
        foreach ([$this, ...$this->commandGroups()] as $group) {
            foreach ((new \ReflectionObject($group))->getMethods() as $method) {
                $command = ($method->getAttributes(Command::class)[0] ?? null)?->newInstance();
                if ($command && $exists[$command->when]
                    && (!$command->app || $this->server->apps->isEnabled($command->app))) {
                    $commands[$command->name] = [$command, $method->getClosure($group)];
                }
            }
        }
        ksort($commands);
        return $commands;
    }

    private function commandGroups(): array
    {
        return array_map(
            fn (string $file) => new ('StandIn\\Commands\\' . basename($file, '.php'))($this->server),
            glob(__DIR__ . '/../Commands/*.php'),
        );
    }

    #[Command('list', when: Command::ALWAYS)]
    private function list(): void
    {
        Output::line("Nextcloud {$this->server->versionString}", '', 'Available commands:');
        Output::value(array_keys($this->commands()), 'plain', '  ');
    }

    /** With exactly one near miss, real occ asks, and waits for as long as its input stays open. */
    private function choose(string $wanted, array $names, bool $interactive): ?string
    {
        try {
            return Names::resolve($wanted, $names);
        } catch (UsageError $error) {
            if (!$interactive || count($error->alternatives) !== 1) {
                throw $error;
            }
            [$guess] = $error->alternatives;
            echo "\n", Output::box($error->problem), " Do you want to run \"$guess\" instead?  (yes/no) [no]:\n > ";
            return preg_match('/^y/i', (string) fgets(STDIN)) ? $guess : null;
        }
    }

    private function execute(array $words, Command $command, callable $method): int
    {
        try {
            return $method(new Input($command, $words)) ?? 0;
        } catch (Refusal $refusal) {
            Output::line($refusal->getMessage());
        } catch (\Exception $error) {
            $place = $error instanceof UsageError ? '' : 'In ' . basename($error->getFile()) . " line {$error->getLine()}:\n";
            fwrite(STDERR, "\n$place" . Output::box($error->getMessage()) . trim("$command->name $command->usage") . "\n\n");
        }
        return 1;
    }
}
