# shellcheck shell=sh
# How the container `restic` directs the others. It compares their answers, and prints none.

# Only this container can write to the folders, so no peer can put a link in place of a pipe.
connect() {
	for peer in /pipes/*; do
		[ ! -d "$peer" ] || mkfifo "$peer/requests" "$peer/answers"
	done
	[ ! -d /pipes/nextcloud ] || exec 3>/pipes/nextcloud/requests 4</pipes/nextcloud/answers
	[ ! -d /pipes/database ] || exec 5>/pipes/database/requests 6</pipes/database/answers
	[ ! -d /pipes/objects ] || exec 7>/pipes/objects/requests 8</pipes/objects/answers
}

# The peer names the cause. backup_report.c knows this exit code.
peer_has_ended() {
	exit 75
}

# tell PEER REQUEST [ARGUMENT]
tell() {
	case $1 in
	nextcloud) echo "$2" >&3 ;;
	database) echo "$2" >&5 ;;
	objects) [ -z "$HAS_OBJECTS" ] || echo "$2 ${3:-}" >&7 ;;
	esac || peer_has_ended
}

# hear PEER: waits for its next answer, and leaves it in $answer.
hear() {
	answer=
	case $1 in
	nextcloud) read -r answer <&4 ;;
	database) read -r answer <&6 ;;
	objects) [ -z "$HAS_OBJECTS" ] || hear_objects ;;
	esac || peer_has_ended
}

# That container runs nothing of a tenant's, and tells its progress before it answers.
hear_objects() {
	while read -r answer <&8; do
		[ "${answer%% *}" = percent ] || return 0
		report_percent "${answer#* }"
	done
	return 1
}

ask() {
	tell "$@"
	hear "$1"
}

# The objects stay under the repository's first password, which each snapshot holds.
# open_objects SNAPSHOT: with an empty SNAPSHOT, this is the first.
open_objects() {
	objects_password=$RESTIC_PASSWORD
	[ -z "$1" ] || objects_password=$(must dump "$1" /nextcloud/operator/objects-password)
	ask objects open "$objects_password"
}
