# shellcheck shell=sh source-path=SCRIPTDIR
# Makes the folders that the chart mounts, on a volume that is new. The kubelet would make them as
# root and open to all, and Nextcloud refuses such a data folder.
. ./common.sh

for folder; do
	[ "$(stat -c %u "$folder" 2>/dev/null)" = "$(id -u)" ] || rmdir "$folder" 2>/dev/null || true
	[ ! -d "$folder" ] || continue
	try volume mkdir -p "$folder"
	[ "${folder##*/}" != data ] || try volume chmod 0770 "$folder"
done
