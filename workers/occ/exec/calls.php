// Takes calls on standard input, and has start.php carry them out. It loads no code of Nextcloud's,
// so it outlives a call that fails, exits or hangs.
//
// A call is a line "END SECONDS any|new|alone JSON". What it prints goes straight out, and then both streams
// get a line "END EXIT_CODE". An empty line ends all, and so does a minute without a call.
const COMPILED = '/tmp/operator-opcache';

/** The next line, or '' at the end and after that long. */
function next_line(mixed $stream, int $seconds): string
{
    [$readable, $none] = [[$stream], null];
    return stream_select($readable, $none, $none, $seconds) ? rtrim((string) fgets($stream), "\n") : '';
}

function configuration(): array
{
    return array_map(fn (string $file): string => (string) @md5_file($file), glob('config/*.php') ?: []);
}

function start(string $code): array
{
    $php = ['php', '-d', 'display_errors=stderr'];
    @mkdir(COMPILED, 0700);
    // The cache goes by whole seconds, in which config.php can change twice.
    if (@file_put_contents(COMPILED . '/never', getcwd() . "/config/\n")) {
        $cache = ['enable_cli=1', 'jit=disable', 'file_cache=' . COMPILED, 'file_cache_only=1'];
        foreach ([...$cache, 'validate_timestamps=1', 'blacklist_filename=' . COMPILED . '/never'] as $setting) {
            array_push($php, '-d', "opcache.$setting");
        }
    }
    $streams = [['file', '/dev/null', 'r'], 3 => ['pipe', 'r'], 4 => ['pipe', 'w']];
    $command = ['setsid', 'sh', '-c', '"$@"; echo $? >&4', 'sh', ...$php, '-r', $code];
    $process = proc_open($command, $streams, $pipes) ?: exit(1);
    return ['process' => $process, 'calls' => $pipes[3], 'results' => $pipes[4], 'configuration' => configuration()];
}

/** The call's exit code. `$php` is null afterwards if that start has ended. */
function result(?array &$php, int $seconds): int
{
    $result = next_line($php['results'], $seconds);
    if ($result === '') {
        exec('kill -9 -' . proc_get_status($php['process'])['pid']);
    }
    if ($result !== 'done') {
        proc_close($php['process']);
        $php = null;
    }
    return $result === '' ? 137 : (int) $result;
}

function stop(?array &$php): void
{
    if ($php) {
        fclose($php['calls']);
        result($php, 30);
    }
}

$php = null;
while (($line = next_line(STDIN, 60)) !== '') {
    [$end, $seconds, $which, $call] = explode(' ', $line, 4);
    // Nextcloud reads config.php once, and writes back all that it has read.
    if ($which !== 'any' || ($php['configuration'] ?? null) !== configuration()) {
        stop($php);
    }
    $php ??= start($start);
    @fwrite($php['calls'], "$call\n");
    $exit_code = result($php, (int) $seconds);
    // Nextcloud exits with 0 on some faults at its start, before a shared call has begun.
    if (!$php && $which !== 'alone') {
        $exit_code = $exit_code ?: 1;
    }
    foreach ([STDERR, STDOUT] as $stream) {
        // A reader that is gone without a word must not leave us holding the lock.
        [$writable, $none] = [[$stream], null];
        stream_select($none, $writable, $none, 60) ? fwrite($stream, "$end $exit_code\n") : exit(1);
    }
}
stop($php);
