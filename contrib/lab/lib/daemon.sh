# shellcheck shell=bash
# Long-running programs inside a lab. Each has a NAME, logs to log/NAME.log and
# has its pid, as the host sees it, in NAME.pid.

# daemon_launch NAME COMMAND...
daemon_launch() {
	local name=$1 inner child
	shift
	rm -f "$DIR/$name.pid"
	# The shell ends at once and leaves its child to the lab's first process. It also
	# makes that child ignore SIGINT, which env undoes.
	# shellcheck disable=SC2016 # the inner shell expands these
	inner=$(inside sh -c 'setsid env --default-signal "$@" </dev/null >&2 & echo $!' sh "$@" \
		2>>"$DIR/log/$name.log")
	for child in $(pgrep --parent "$(init_pid)"); do
		if grep --quiet --no-messages "^NSpid:.*[[:space:]]$inner\$" "/proc/$child/status"; then
			echo "$child" >"$DIR/$name.pid"
		fi
	done
}

# daemon_pid NAME: fails if the daemon is not running.
daemon_pid() {
	local pid
	read -r pid <"$DIR/$1.pid" && [[ /proc/$pid/ns/pid -ef /proc/$(init_pid)/ns/pid ]] &&
		! has_ended "$pid" && echo "$pid"
} 2>/dev/null

# daemon_await NAME COMMAND...: waits until COMMAND succeeds, but not for a daemon that has exited.
# A failed 'lab up' deletes the logs, so the error quotes the one that matters.
daemon_await() {
	local name=$1 deadline=$((SECONDS + 120))
	shift
	until "$@" &>/dev/null; do
		daemon_pid "$name" >/dev/null || die "$name exited: $(daemon_last_words "$name")"
		((SECONDS <= deadline)) || die "$name is not ready after 120 s: $(daemon_last_words "$name")"
		sleep 0.1
	done
}

daemon_last_words() {
	tail --lines 1 "$DIR/log/$1.log" | grep . || echo "it logged nothing"
}

# daemon_stop NAME SIGNAL: fails if the daemon still runs after 60 s.
daemon_stop() {
	local pid
	if pid=$(daemon_pid "$1"); then
		kill "-$2" "$pid" 2>/dev/null || true
		within 60 has_ended "$pid" || return
	fi
	rm -f "$DIR/$1.pid"
}
