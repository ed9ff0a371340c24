# shellcheck shell=sh
# Run by the before-starting hook, as the web user. The operator adds the steps below.
# Every step may fail: one bad app must not keep Nextcloud from starting.
cd /var/www/html || exit 0
exec </dev/null
in_time() { timeout -s KILL 300 "$@"; }
rm -f config/operator-install.config.php

exec 9>>config/.operator-lock
in_time flock 9 || exit 0

# Nextcloud copies the image's Redis settings into config.php. Once that Redis is gone, they keep
# the pod from getting ready and occ from removing them. So does a user that is gone.
# Arguments: the keys to remove.
forget_redis() {
    grep -q "'redis' =>" config/config.php && [ -z "${REDIS_HOST_USER:-}" ] || return 0
    [ -z "${REDIS_HOST:-}" ] || grep -q "'user' =>" config/config.php || return 0
    # shellcheck disable=SC2016
    in_time php -r '
        require "config/config.php";
        $keys = array_slice($argv, 1);
        $rest = getenv("REDIS_HOST") ? $CONFIG : array_diff_key($CONFIG, array_flip($keys));
        if (in_array("redis", $keys)) {
            unset($rest["redis"]["user"]);
        }
        $text = "<?php\n\$CONFIG = " . var_export($rest, true) . ";\n";
        $draft = "config/config.new.php";
        umask(0027);
        if ($rest !== $CONFIG && file_put_contents($draft, $text) === strlen($text)) {
            rename($draft, "config/config.php");
        }' -- "$@"
}

