# shellcheck shell=sh
# The first process of each container of a backup's Job. It runs the script that is named, and
# passes SIGTERM on to all that the script has started. docs/design.md describes the pod.
set -eu
cd /scripts

# A tenant who swaps a folder for a link while restic walks it could lead restic to any file of this
# container, such as /proc/self/environ. So the bucket's keys move to a file that has no name.
if [ "$1" = backup ] && [ "${AWS_SECRET_ACCESS_KEY:-}" ]; then
	exec 3>/nextcloud/operator/keys
	rm /nextcloud/operator/keys
	printf '[default]\naws_access_key_id = """%s"""\naws_secret_access_key = """%s"""\n' \
		"$AWS_ACCESS_KEY_ID" "$AWS_SECRET_ACCESS_KEY" >&3
	unset AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY
	AWS_SHARED_CREDENTIALS_FILE=/proc/$$/fd/3 exec sh main.sh "$@"
fi

script=$1
shift
sh -eu "$script.sh" "$@" &
trap 'trap "" TERM; kill 0; wait; exit 143' TERM
wait $!
