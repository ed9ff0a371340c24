# shellcheck shell=sh
# Says whether the image could start and upgrade on this volume as the present user. What lies in
# the other folders was the web user's business before, too. Arguments: HTML CONFIG
object() {
    printf '%s' "$1" >/dev/termination-log
    exit 1
}

cd "$1" 2>/dev/null || object "it cannot enter the folder html of the volume"
[ -O "$2/config.php" ] || object "config/config.php on the volume is another user's"

lock=nextcloud-init-sync.lock
[ ! -e $lock ] || [ -w $lock ] || [ -O . ] || { [ -w . ] && [ ! -k . ]; } ||
    object "it can neither write nor remove html/$lock on the volume"

# An empty one is a place where something is mounted.
closed=$(find . -type d ! -user "$(id -u)" 2>/dev/null | while read -r folder; do
    [ -w "$folder" ] || [ -z "$(ls -A "$folder" 2>&1)" ] || { echo "${folder#.}" && break; }
done | sed 's/^/html/')
[ -z "$closed" ] || object "it cannot write to $closed on the volume"
echo '{"found": 0}' >/dev/termination-log
