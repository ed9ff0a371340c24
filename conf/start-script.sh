# shellcheck shell=sh
# Run by the before-starting hook. The operator adds lines for each declared app below.
# Every step may fail: one bad app must not keep Nextcloud from starting.
cd /var/www/html || exit 0
exec </dev/null
in_time() { timeout -s KILL 300 "$@"; }

umask_before=$(umask)
umask 0
exec 9>>config/.operator-lock
umask "$umask_before"
in_time flock 9 || exit 0

# Not in maintenance mode, and not on a half-finished upgrade.
in_time php occ status -e || exit 0
listed=$(in_time php occ app:list --output=json) || exit 0
enabled=${listed%%\"disabled\":*}
is_present() { [ "${listed#*\""$1"\":}" != "$listed" ]; }
# app:enable would lift a limit to groups from an app that is enabled already.
is_enabled() { [ "${enabled#*\""$1"\":}" != "$enabled" ]; }

