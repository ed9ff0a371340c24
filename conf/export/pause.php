<?php
// Pauses users and cron with the lease of pause.config.php, for as long as input keeps coming.
// The order is {gate, removesGate}. It prints a line once nothing writes any more, and at the end of
// its input it exits with 0 only if the pause has held all the time.

final class Pause
{
    private const LEASE = 15, SILENCE = 60, CRON_WAIT = 900, REQUEST_WAIT = 60, UNSEEN_WAIT = 3;
    private const GATE = 'config/operator-pause.config.php';
    private const USERS = 'config/.operator-pause', CRON = 'config/.operator-cron-pause';

    /** @var array<string, int> the end of each lease, by its file */
    private array $leases = [];
    private int $heard;

    public function __construct()
    {
        $this->heard = time();
        $isFree = fn (): bool => max(array_map(fn (string $file): int => (int) @file_get_contents($file), [self::USERS, self::CRON])) <= time();
        $this->await($isFree, self::LEASE + 1, 'something else has paused it; try again when that has ended');
    }

    public function begin(string $gate): void
    {
        $isNew = !is_file(self::GATE);
        if (@file_get_contents(self::GATE) !== $gate
            && !(@file_put_contents('config/.operator-gate', $gate) === strlen($gate) && rename('config/.operator-gate', self::GATE))) {
            throw new Exception('it cannot be paused, since its folder config cannot be written');
        }
        $this->renew(self::CRON);
        $this->drain('config/.operator-lock', self::CRON_WAIT, 'an occ command');
        $this->drain('config/.operator-cron.lock', self::CRON_WAIT, 'a cron job');
        $this->renew(self::USERS);
        $this->drain('config/.operator-change.lock', self::REQUEST_WAIT, 'a request');
        $this->drain('config/.operator-upload.lock', self::REQUEST_WAIT, 'an upload');
        // A request that began before the gate was there holds no lock.
        $until = microtime(true) + ($isNew ? self::UNSEEN_WAIT : 0);
        $this->await(fn (): bool => microtime(true) >= $until, self::REQUEST_WAIT, '');
    }

    /** Waits a moment and renews the leases. False at the end of the input. */
    public function keep(): bool
    {
        [$input, $none] = [[STDIN], null];
        if (stream_select($input, $none, $none, 0, 200000)) {
            $this->heard = time();
        }
        if (time() > $this->heard + self::SILENCE) {
            throw new Exception('the pause has ended, since the plugin was silent for a minute');
        }
        array_map($this->renew(...), array_keys($this->leases));
        return !$input || fgets(STDIN) !== false;
    }

    public function lift(bool $removesGate): void
    {
        $files = array_keys($this->leases);
        if ($removesGate) {
            array_push($files, self::GATE, ...glob('config/.operator-*.lock'));
        }
        array_map(unlink(...), array_filter([...$files, 'config/.operator-written', 'config/.operator-gate'], is_file(...)));
    }

    /** In place and at one width, so that no reader finds the file empty. */
    private function renew(string $file): void
    {
        [$before, $end] = [$this->leases[$file] ?? PHP_INT_MAX, time() + self::LEASE];
        if ($end === $before) {
            return;
        }
        $this->leases[$file] = $end;
        $handle = @fopen($file, 'c');
        if (!$handle || !fprintf($handle, "%010d\n", $end) || !fclose($handle) || time() >= $before) {
            throw new Exception('the pause could not be renewed in time, so files may have changed; try again');
        }
    }

    private function drain(string $file, int $seconds, string $what): void
    {
        $isFree = fn (): bool => !($lock = @fopen($file, 'r+') ?: @fopen($file, 'r')) || flock($lock, LOCK_EX | LOCK_NB);
        $this->await($isFree, $seconds, "$what did not end within $seconds s; try again");
    }

    private function await(Closure $isDone, int $seconds, string $complaint): void
    {
        for ($limit = time() + $seconds; !$isDone();) {
            if (!$this->keep() || time() > $limit) {
                throw new Exception($complaint);
            }
        }
    }
}

$pause = new Pause();
try {
    $pause->begin($order['gate']);
    fwrite(STDOUT, "paused\n");
    while ($pause->keep()) {
        continue;
    }
} finally {
    $pause->lift($order['removesGate']);
}
