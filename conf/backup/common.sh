# shellcheck shell=sh disable=SC2034 # its users read the variables
# How a container fails, and how it takes requests from the container `restic`.

trap '' PIPE
trap 'exit 143' TERM

# backup_report.c takes this exit code for proof that a restore has not touched the data.
NOTHING_CHANGED=76
failure_code=1

# fail CAUSE [DETAIL]: backup_failure.c has the reason and the cure for each cause.
fail() {
	printf '%s %.1000s' "$1" "${2:-}" >/dev/termination-log
	exit $failure_code
}

# try CAUSE COMMAND...: fails with the command's last words, if the command fails.
try() {
	cause=$1
	shift
	"$@" 2>/tmp/errors || fail "$cause" "$(tail -n 3 /tmp/errors)"
}

# fail_as_rclone CAUSE: leaves out times and IDs, so that one cause always reads the same.
fail_as_rclone() {
	fail "$1" "$(tail -n 1 /tmp/errors |
		sed -E 's/^[0-9/]+ [0-9:]+ [A-Z]+ ?: //; s/.*(HostID: [^,]*,|api error|last error was:) //')"
}

# try_rclone CAUSE ARGUMENT...
try_rclone() {
	cause=$1
	shift
	rclone "$@" 2>/tmp/errors || fail_as_rclone "$cause"
}

# Calls on_REQUEST for each request, and answers with what that leaves in $answer.
# The pipes close when either side ends, however it does, so nobody waits for the dead.
serve() {
	until [ -p /pipes/answers ]; do sleep 0.05; done
	exec 3</pipes/requests 4>/pipes/answers
	while read -r request argument <&3; do
		answer=ok
		"on_$request" "$argument"
		echo "$answer" >&4 || break
	done
}
