# shellcheck shell=bash
# The lab's container runtime and the images in it.

containerd_start() {
	mkdir "$DIR/etc/cni"
	cat >"$DIR/etc/cni/10-lab.conflist" <<-END
		{"cniVersion": "0.4.0", "name": "lab", "plugins": [{
		  "type": "bridge", "bridge": "pods", "isDefaultGateway": true, "hairpinMode": true,
		  "ipam": {"type": "host-local", "subnet": "$POD_NET"}}]}
	END
	cat >"$DIR/etc/containerd.toml" <<-END
		version = 2
		disabled_plugins = ["io.containerd.internal.v1.opt"]

		[plugins."io.containerd.grpc.v1.cri"]
		sandbox_image = "lab.test/pause:1"
		disable_cgroup = true
		disable_apparmor = true
		restrict_oom_score_adj = true
		enable_unprivileged_ports = false
		cni = { bin_dir = "${TOOLS%/*}/debian/usr/lib/cni", conf_dir = "$DIR/etc/cni" }

		[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
		runtime_type = "io.containerd.runc.v2"
		# The kernel grants one user 200 keys, and all labs are one user.
		options = { NoNewKeyring = true }
	END
	daemon_launch containerd containerd --config etc/containerd.toml
	daemon_await containerd inside ctr --connect-timeout 1s version
}

# The archive goes by standard input, as the lab's user may not be able to read it.
containerd_import() {
	[[ -r $1 && ! -d $1 ]] || die "cannot read $1; name an image archive, such as 'docker save' writes"
	daemon_pid containerd >/dev/null ||
		die "the lab in $DIR has no node to load $1 into; start it without --api-only"
	inside ctr --namespace k8s.io images import - <"$1" >/dev/null ||
		die "containerd refused $1; name an image archive, such as 'docker save' writes"
}
