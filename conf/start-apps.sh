# shellcheck shell=sh disable=SC2154
# The part of the start script that is there only if apps are declared.
occ() { in_time php -r "$keep_limits" -- occ "$@"; }

# Not in maintenance mode, and not on a half-finished upgrade.
in_time php occ status -e || exit 0
listed=$(occ app:list --output=json) || exit 0
enabled=${listed%%\"disabled\":*}
is_present() { [ "${listed#*\""$1"\":}" != "$listed" ]; }
is_enabled() { [ "${enabled#*\""$1"\":}" != "$enabled" ]; }

