<?php
// For kubectl nextcloud logs. It loads none of Nextcloud, so it works while the database does not.
// Each line of the output is "INODE OFFSET TEXT", with the place after that text, from which a
// later run can go on. A line without a text says only where the reader is.

const LONGEST_LINE = 1 << 20;

/** The image's apps.config.php needs this much of it. */
final class OC
{
    public static string $SERVERROOT = '/var/www/html';
}

function log_path(): string
{
    $config = [];
    foreach ([...glob('config/config.php'), ...glob('config/*.config.php')] as $file) {
        $CONFIG = [];
        ob_start();
        try {
            include $file;
        } catch (Throwable) {
            // The log may be what says why.
        }
        ob_end_clean();
        $config = $CONFIG + $config;
    }
    $setting = fn (string $key): mixed => getenv("NC_$key") ?: $config[$key] ?? null;
    if (in_array(strtolower($setting('log_type') ?? ''), ['errorlog', 'syslog', 'systemd'], true)) {
        throw new Exception("its log_type is {$setting('log_type')}, so it has no log file; try kubectl logs");
    }
    // Nextcloud too falls back to the usual file if it cannot make the other.
    $chosen = $setting('logfile');
    return $chosen && (file_exists($chosen) || is_writable(dirname($chosen)))
        ? $chosen
        : ($setting('datadirectory') ?? OC::$SERVERROOT . '/data') . '/nextcloud.log';
}

/** @return array<int, resource> the rotated log and the present one, by their inodes */
function open_logs(string $path): array
{
    clearstatcache();
    $files = [];
    foreach (["$path.1", $path] as $name) {
        if (file_exists($name) && !(is_file($name) && is_readable($name))) {
            throw new Exception("its log $name is no file that can be read; try kubectl logs");
        }
        if ($file = @fopen($name, 'r')) {
            $files[fstat($file)['ino']] = $file;
        }
    }
    return $files;
}

/**
 * @param array<int, resource> $files
 * @return array{int, int} the place where the last lines begin; inode 0 is the start of all
 */
function find_tail(array $files, int $lines): array
{
    foreach (array_reverse($files, true) as $inode => $file) {
        for ($end = fstat($file)['size']; $end > 0; $end = $start) {
            $start = max($end - 65536, 0);
            $block = stream_get_contents($file, $end - $start, $start);
            for (; ($at = strrpos($block, "\n")) !== false; $block = substr($block, 0, $at)) {
                if ($lines-- === 0) {
                    return [$inode, $start + $at + 1];
                }
            }
        }
    }
    return [0, 0];
}

/**
 * Sends whole lines, cut to LONGEST_LINE, and returns the offset after the last.
 * @param resource $file
 */
function send_lines($file, int $inode, int $offset): int
{
    $offset = $offset > fstat($file)['size'] ? 0 : $offset; // it was emptied
    fseek($file, $offset);
    while (($text = $piece = fgets($file, LONGEST_LINE)) !== false) {
        while (!str_ends_with($piece, "\n")) {
            if (($piece = fgets($file, LONGEST_LINE)) === false) {
                return $offset;
            }
        }
        $offset = ftell($file);
        echo "$inode $offset ", rtrim($text, "\n"), "\n";
    }
    return $offset;
}

/** Pauses. The input ends when the plugin goes. */
function is_still_wanted(): bool
{
    [$input, $none] = [[STDIN], null];
    return stream_select($input, $none, $none, 0, 500_000) === 0;
}

$path = log_path();
[$inode, $offset] = $order['from'] ?? (isset($order['tail']) ? find_tail(open_logs($path), $order['tail']) : [0, 0]);
do {
    $files = open_logs($path);
    $first = (int) array_search($inode, array_keys($files), true);
    foreach (array_slice($files, $first, null, true) as $next => $file) {
        [$inode, $offset] = [$next, send_lines($file, $next, $next === $inode ? $offset : 0)];
    }
    echo "$inode $offset \n";
} while ($order['follows'] && is_still_wanted());
