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
# the pod from getting ready and occ from removing them. Arguments: the keys to remove.
forget_redis() {
    [ -z "${REDIS_HOST:-}" ] && grep -q "'redis' =>" config/config.php || return 0
    # shellcheck disable=SC2016
    in_time php -r '
        require "config/config.php";
        $rest = array_diff_key($CONFIG, array_flip(array_slice($argv, 1)));
        $text = "<?php\n\$CONFIG = " . var_export($rest, true) . ";\n";
        $draft = "config/config.new.php";
        umask(0027);
        if ($rest !== $CONFIG && file_put_contents($draft, $text) === strlen($text)) {
            rename($draft, "config/config.php");
        }' -- "$@"
}

