# shellcheck shell=sh
# Runs PHP in a Nextcloud pod: one at a time, within a deadline, and on the right volume.
# Arguments: SECONDS TENANT MODE INPUT_BYTES PHP_ARGUMENT...
set -eu
seconds=$1 tenant=$2 mode=$3 bytes=$4
shift 4
cd /var/www/html
stop() { echo "operator: $1" >&2 && exit 1; }

# Open to all, since the start script takes it too, as www-data.
(umask 0 && : >>config/.operator-lock)
exec 9>>config/.operator-lock
flock -n 9 || timeout "$seconds" flock 9 || stop 'no lock'

mark=config/.operator-tenant
if [ "$tenant" != any ] && [ -s $mark ]; then
    read -r found <$mark || true
    [ "$found" = "$tenant" ] || stop 'wrong tenant'
elif [ "$tenant" != any ] && [ "$tenant" != none ]; then
    echo "$tenant" >$mark
fi

set -- timeout -s KILL "$seconds" php -d display_errors=stderr "$@"
if [ "$(id -u)" = 0 ]; then
    # su is slower, but Alpine has no setpriv that can change the user.
    if [ -x /usr/bin/setpriv ]; then
        set -- /usr/bin/setpriv --reuid=www-data --regid=www-data --init-groups "$@"
    else
        # shellcheck disable=SC2016
        set -- su -p www-data -s /bin/sh -c 'exec "$@"' -- sh "$@"
    fi
fi

# An old API server never closes the input, so it is read by its length.
case $mode in
password) OC_PASS=$(head -c "$bytes") && export OC_PASS && exec "$@" </dev/null ;;
input) head -c "$bytes" | "$@" ;;
*) exec "$@" </dev/null ;;
esac
