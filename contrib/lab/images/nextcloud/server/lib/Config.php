<?php
// The system configuration: config.php, then every *.config.php, then the NC_ variables.
//
// It is read once, and a change writes all merged values back. So parallel writers lose
// each other's keys, and what an extra file once said outlives that file.

namespace StandIn;

final class Config
{
    public readonly string $file;
    private array $values = [];

    public function __construct(string $folder)
    {
        $this->file = "$folder/config.php";
        $extras = glob("$folder/*.config.php");
        natsort($extras);
        foreach (array_filter([$this->file, ...$extras], is_readable(...)) as $file) {
            $this->values = array_replace_recursive($this->values, self::read($file));
        }
    }

    public function get(string $key, mixed $default = null): mixed
    {
        $override = getenv("NC_$key");
        return $override !== false ? $override : $this->values[$key] ?? $default;
    }

    public function all(): array
    {
        $all = $this->values;
        foreach (getenv() as $name => $value) {
            if (str_starts_with($name, 'NC_')) {
                $all[substr($name, 3)] = $value;
            }
        }
        return $all;
    }

    /** Replaces whole top-level keys; null deletes one. */
    public function set(array $changes): void
    {
        $before = $this->values;
        foreach ($changes as $key => $value) {
            if ($value === null) {
                unset($this->values[$key]);
            } else {
                $this->values[$key] = $value;
            }
        }
        if ($this->values !== $before) {
            $this->write();
        }
    }

    public function isWritable(): bool
    {
        return is_writable(file_exists($this->file) ? $this->file : dirname($this->file));
    }

    private static function read(string $file): array
    {
        $lock = fopen($file, 'r');
        flock($lock, LOCK_SH);
        if (preg_match('/^\s/', fread($lock, 1))) {
            echo ' ';
            throw new \Exception(
                'Config file has leading content, please remove everything before "<?php" in ' . basename($file),
            );
        }
        $CONFIG = [];
        // A warning must not end up in front of the JSON that a caller is about to parse.
        set_error_handler(fn ($level, $text, $file, $line) => error_log("PHP Warning:  $text in $file on line $line"));
        try {
            include $file;
        } finally {
            restore_error_handler();
        }
        return is_array($CONFIG) ? $CONFIG : [];
    }

    private function write(): void
    {
        if ($this->get('config_is_read_only')) {
            throw new \RuntimeException('Config is set to be read-only via option "config_is_read_only".');
        }
        $handle = fopen($this->file, 'c');
        flock($handle, LOCK_EX);
        @chmod($this->file, 0640);
        ftruncate($handle, 0);
        fwrite($handle, "<?php\n\$CONFIG = " . var_export($this->values, true) . ";\n");
        fclose($handle);
    }
}
