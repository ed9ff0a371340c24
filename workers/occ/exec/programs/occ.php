// Runs an occ command in a start that other calls share. The first call fixes the list of commands.
$console = OCP\Server::get(OC\Console\Application::class);
if (!defined('OPERATOR_HAS_COMMANDS')) {
    define('OPERATOR_HAS_COMMANDS', true);
    $console->loadCommands(
        new Symfony\Component\Console\Input\ArgvInput($argv),
        new Symfony\Component\Console\Output\ConsoleOutput(),
    );
    $console->setAutoExit(false);
}
return $console->run(new Symfony\Component\Console\Input\ArgvInput($argv));
