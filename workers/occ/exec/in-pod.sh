# shellcheck shell=sh
# Runs PHP in a Nextcloud pod: one at a time, within a deadline, and on the right volume.
# It is never root itself, but the lock and the mark may be root's.
# Arguments: SECONDS TENANT MODE INPUT_BYTES PHP_ARGUMENT...
set -eu
seconds=$1 tenant=$2 mode=$3 bytes=$4
shift 4
cd /var/www/html
stop() { echo "operator: $1" >&2 && exit 1; }

exec 9>>config/.operator-lock
flock -n 9 || timeout "$seconds" flock 9 || stop 'no lock'

mark=config/.operator-tenant
if [ "$tenant" != any ] && [ -s $mark ]; then
    read -r found <$mark || true
    [ "$found" = "$tenant" ] || stop 'wrong tenant'
elif [ "$tenant" != any ] && [ "$tenant" != none ]; then
    rm -f $mark
    echo "$tenant" >$mark
fi

set -- timeout -s KILL "$seconds" php -d display_errors=stderr "$@"

# An old API server never closes the input, so it is read by its length.
case $mode in
password) OC_PASS=$(head -c "$bytes") && export OC_PASS && exec "$@" </dev/null ;;
input) head -c "$bytes" | "$@" ;;
*) exec "$@" </dev/null ;;
esac
