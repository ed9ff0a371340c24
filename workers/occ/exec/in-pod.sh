# shellcheck shell=sh
# Starts calls.php in a Nextcloud pod: one at a time, and on the right volume.
# It is never root itself, but the lock and the mark may be root's.
# Arguments: SECONDS TENANT. SECONDS is how long to wait for the lock; 0 takes none.
set -eu
seconds=$1 tenant=$2
cd /var/www/html
stop() { echo "operator: $1" >&2 && exit 1; }

if [ "$seconds" != 0 ]; then
    exec 9>>config/.operator-lock
    flock -n 9 || timeout "$seconds" flock 9 || stop 'no lock'
fi

mark=config/.operator-tenant
if [ "$tenant" != any ] && [ -s $mark ]; then
    read -r found <$mark || true
    [ "$found" = "$tenant" ] || stop 'wrong tenant'
elif [ "$tenant" != any ] && [ "$tenant" != none ]; then
    rm -f $mark
    echo "$tenant" >$mark
fi

# The scripts come on the first line of the input, since proxies keep a URL short.
# shellcheck disable=SC2016
exec php -n -d display_errors=stderr -r '[$loop, $start] = json_decode(fgets(STDIN)); eval($loop);'
