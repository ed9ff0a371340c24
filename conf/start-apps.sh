# shellcheck shell=sh disable=SC2154
# The part of the start script that is there only if apps are declared.
# shellcheck disable=SC2016
load='array_shift($argv); $_SERVER["argv"] = &$argv; require "./lib/base.php";'
occ() { in_time php -r "$load $keep_limits require './console.php';" -- occ "$@"; }

# Not in maintenance mode, and not on a half-finished upgrade.
in_time php occ status -e || exit 0
listed=$(occ app:list --output=json) || exit 0
enabled=${listed%%\"disabled\":*}
is_present() { [ "${listed#*\""$1"\":}" != "$listed" ]; }
is_enabled() { [ "${enabled#*\""$1"\":}" != "$enabled" ]; }

