// One start of PHP for calls.php. It runs each call's program, and ends with the first that fails, since
// that may have left a transaction open. A program has `$argv` and `$order`, and returns an exit code,
// or an array to be printed as JSON.
[$calls, $results] = [fopen('php://fd/3', 'r'), fopen('php://fd/4', 'w')];
// By reference, so that the audit log names each call and not the first.
$_SERVER['argv'] = &$argv;

/** As console.php does. */
function load_nextcloud(): void
{
    defined('OC_CONSOLE') || define('OC_CONSOLE', 1);
    require_once './lib/base.php';
    set_time_limit(0);
    if (is_file('config/config.php') && posix_getuid() !== fileowner('config/config.php')) {
        throw new Exception('Console has to be executed with the user that owns the file config/config.php');
    }
    $config = OCP\Server::get(OCP\IConfig::class);
    if ($config->getSystemValue('maintenance') || !$config->getSystemValue('installed') || OCP\Util::needUpgrade()) {
        fwrite(STDERR, "Nextcloud is not in service - only a limited number of commands are available\n");
    }
}

/** It takes no argument, since a stack trace in Nextcloud's log would show that. */
function run(): mixed
{
    global $call, $argv, $order;
    $argv = ['occ', '-n', ...$call['arguments']];
    $order = json_decode($call['input'] ?? '{}', true, flags: JSON_THROW_ON_ERROR);
    $password = $call['password'] ?? $_SERVER['OC_PASS'] ?? null;
    putenv($password === null ? 'OC_PASS' : "OC_PASS=$password");
    $call['bare'] || load_nextcloud();
    return eval($call['program']);
}

try {
    while ($line = fgets($calls)) {
        $call = json_decode($line, true, flags: JSON_THROW_ON_ERROR);
        $result = run();
        if (is_array($result)) {
            fwrite(STDOUT, "\n" . json_encode((object) $result, JSON_INVALID_UTF8_SUBSTITUTE) . "\n");
            $result = 0;
        }
        if ($result !== 0 || $call['alone']) {
            exit(min($result, 255));
        }
        fwrite($results, "done\n");
    }
} catch (Throwable $error) {
    echo $error->getMessage(), "\n";
    exit(1);
}
