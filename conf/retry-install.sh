# shellcheck shell=sh
# Leads the start script while the first install has not succeeded and the release has changed
# since it was tried. The operator sets $release. Once for each release, a failed install is
# cleared away and the hook is ended, so that the container starts again and the image installs.
retry_install() (
    cd /var/www/html || return
    mark=config/.operator-install-retried
    [ "$(cat $mark 2>/dev/null)" != "${release:?}" ] || return
    timeout -s KILL 300 php occ status --output=json </dev/null | grep -q '"installed":false' || return
    echo "$release" >$mark
    [ ! -e config/config.php ] || mv config/config.php config/config.php.failed-install
    rm version.php
)
if retry_install; then
    echo "The install had failed; starting again to retry it"
    kill "$PPID"
    exit
fi

