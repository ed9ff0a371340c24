# shellcheck shell=bash
# The namespaces that hold a lab, and the two ways into them.
#
# They live as long as their first process. When that is killed, the kernel ends
# every other process and drops every mount and network device.

# Prints the host's pid of the first process; fails if the lab is not running.
# The working directory tells it from a later process with the same pid.
init_pid() {
	local pid
	read -r pid <"$DIR/init.pid" && [[ /proc/$pid/cwd -ef $DIR ]] &&
		[[ $(<"/proc/$pid/comm") == catatonit ]] && echo "$pid"
} 2>/dev/null

need_running() {
	folder_check_is_lab
	init_pid >/dev/null || die "the lab in $DIR has stopped; run 'lab down $DIR', then 'lab up $DIR'"
}

namespaces_create() {
	local init
	# The first process notes its own pid, which the host's /proc still shows it, so
	# that it can be found however early 'lab up' is interrupted.
	# shellcheck disable=SC2016 # the inner shell expands these
	env --chdir "$DIR" setsid --fork \
		unshare --user --net --mount --pid --uts --ipc --cgroup --time --fork \
		sh -c 'read -r pid _ </proc/self/stat && echo "$pid" >&3 && exec "$0" -P 3>&-' \
		"$TOOLS/catatonit" </dev/null &>"$DIR/log/init.log" 3>"$DIR/init.pid"
	within 5 init_pid ||
		die "cannot create namespaces ($(<"$DIR/log/init.log")); the lab needs a machine" \
			"or a privileged container that allows user namespaces"

	init=$(init_pid)
	echo "0 $HOST_UID 65536" >"/proc/$init/uid_map"
	echo "0 $HOST_UID 65536" >"/proc/$init/gid_map"
	inside sh -e <<-END
		mount -t proc proc /proc
		hostname node
		ip link set lo up
		ip link add uplink type bridge
		ip address add $NODE_IP/24 dev uplink
		ip link set uplink up
		ip route add $SERVICE_NET dev uplink

		mount -t tmpfs none /run
		mount -t tmpfs none /var/lib
		mount --bind log/node /var/log
		for name in containerd kubelet; do
			mount --bind --mkdir node/\$name /var/lib/\$name
		done
		mount --make-rshared /
	END
}

namespaces_destroy() {
	local init
	[[ ! -e $DIR/init.pid || -s $DIR/init.pid ]] || within 1 init_pid || true
	init=$(init_pid) || return 0
	kill -KILL "$init"
	within 60 has_ended "$init" ||
		die "process $init of the lab in $DIR does not end; run 'lab down $DIR' again once it has"
}

# Every thread, since a process keeps its ports until the last of them has ended.
has_ended() {
	! grep --quiet --no-messages '^State:.[^ZX]' "/proc/$1"/task/*/status
}

# No route leads out of a lab, so a proxy could only get in the way.
readonly NO_PROXIES=(-u http_proxy -u https_proxy -u all_proxy -u HTTP_PROXY -u HTTPS_PROXY -u ALL_PROXY)

# These name the caller's files, which the lab's user cannot use. 'lab run' sets some of them.
readonly NO_CALLERS_FILES=(
	--unset={KUBECONFIG,KUBECACHEDIR,NOTIFY_SOCKET,XDG_RUNTIME_DIR}
	--unset={HELM,XDG}_{CACHE,CONFIG,DATA}_HOME
)

# inside COMMAND...: runs in all of the lab's namespaces as their root, in the lab's folder.
inside() {
	nsenter --all --target "$(init_pid)" --wdns="$DIR" -- \
		env "${NO_PROXIES[@]}" "${NO_CALLERS_FILES[@]}" HOME="$DIR/home" TMPDIR="$DIR/tmp" \
		PATH="$DIR/bin:$TOOLS:/usr/sbin:/usr/bin:/sbin:/bin" "$@"
}

# become_admin COMMAND...: replaces this shell. COMMAND shares only the lab's network,
# so it sees the host's files and processes.
become_admin() {
	exec nsenter --net --target "$(init_pid)" -- \
		env "${NO_PROXIES[@]}" KUBECONFIG="$DIR/kubeconfig" PATH="$TOOLS:$DIR/bin:$PATH" \
		KUBECACHEDIR="$DIR/admin/kubectl" HELM_CACHE_HOME="$DIR/admin/helm/cache" \
		HELM_CONFIG_HOME="$DIR/admin/helm/config" HELM_DATA_HOME="$DIR/admin/helm/data" "$@"
}

as_admin() {
	(become_admin "$@")
}
