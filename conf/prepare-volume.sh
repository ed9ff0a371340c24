# shellcheck shell=sh
# Makes a volume fit for an image that does not start as root. Arguments: HTML DATA FOLDER...
stop() {
    echo "user $(id -u) cannot $1; use a storage class that honours fsGroup," \
        "or give the volume to that user" | tee /dev/termination-log >&2
    exit 1
}

[ ! -d /session ] || touch /session/redis-session.ini

# The kubelet would make them as root, and Nextcloud could not close its data folder to others.
[ -O "$2" ] || rmdir "$2" 2>/dev/null
mkdir -p "$@" 2>/dev/null || stop "make its folders on the volume"

# A pod that started as root has left this to root.
lock=$1/nextcloud-init-sync.lock
[ -w "$lock" ] || rm -f "$lock" 2>/dev/null || stop "replace ${lock##*/}"
