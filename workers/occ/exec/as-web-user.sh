# shellcheck shell=sh
# Runs its arguments without root's rights. The web user owns the folders that they write in, and
# could point a link there at any file.
if [ "$(id -u)" != 0 ]; then
    exec "$@"
elif [ -x /usr/bin/setpriv ]; then
    exec /usr/bin/setpriv --reuid=www-data --regid=www-data --init-groups "$@"
fi
# su is slower, but Alpine has no setpriv that can change the user.
# shellcheck disable=SC2016
exec su -p www-data -s /bin/sh -c 'exec "$@"' -- sh "$@"
