# shellcheck shell=bash
# The operator in a lab: its API, its account, its configuration and its process.

readonly PROGRAMS=(nextcloud-operator pool-worker helm-worker occ-exec-worker kubectl-nextcloud)
readonly TOKEN_SECRET=/api/v1/namespaces/nextcloud-operator/secrets/lab-token

operator_install() {
	as_admin kubectl apply --server-side --filename "$CHECKOUT/conf/crds.yaml" \
		--filename "$CHECKOUT/conf/applications-crds.yaml" --filename "$CHECKOUT/conf/applications-rbac.yaml" \
		--filename "$CHECKOUT/conf/rbac.yaml" --filename "$LAB/etc/operator-token.yaml" >/dev/null
	as_admin kubectl wait --for condition=Established --timeout 60s \
		--filename "$CHECKOUT/conf/crds.yaml" --filename "$CHECKOUT/conf/applications-crds.yaml" >/dev/null

	daemon_await kube-controller-manager operator_token
	kubeconfig_write operator.kubeconfig nextcloud-operator "$(operator_token)" nextcloud-operator
	cat >"$DIR/operator.yaml" <<END
cacheDirectory: $DIR/cache
applications:
  enabled: true
nextcloud:
  chart:
    repository: http://127.0.0.1:$CHART_PORT
    name: nextcloud
  images:
    postgresql: lab.test/postgres:15
    redis: lab.test/redis:7
END
	[[ ${LAB_SANITIZE:-} != 1 ]] || touch "$DIR/sanitize"
}

operator_token() {
	api_get "$TOKEN_SECRET" | grep --only-matching --perl-regexp '"token": ?"\K[^"]+' | base64 --decode
}

operator_start() {
	operator_start_after operator_copy_programs
}

operator_start_as_built() {
	operator_start_after true
}

# operator_start_after COMMAND: runs COMMAND first, unless the operator runs already.
operator_start_after() {
	local log=$DIR/log/operator.log logged
	# One that was killed a moment ago may not have ended yet.
	within 1 operator_is_stopped || return 0

	"$1"
	touch "$log"
	logged=$(stat --format %s "$log")
	daemon_launch operator \
		ASAN_OPTIONS="${ASAN_OPTIONS:+$ASAN_OPTIONS:}log_path=$DIR/log/sanitizer" \
		UBSAN_OPTIONS="print_stacktrace=1:${UBSAN_OPTIONS:+$UBSAN_OPTIONS:}log_path=$DIR/log/sanitizer" \
		"$DIR/bin/nextcloud-operator" --config "$DIR/operator.yaml" --kubeconfig "$DIR/operator.kubeconfig"
	daemon_await operator operator_is_ready "$logged"
}

operator_is_stopped() {
	! daemon_pid operator
}

# operator_is_ready OFFSET: looks only at what was logged after OFFSET.
operator_is_ready() {
	grep --quiet 'operator is ready' <(tail --bytes "+$(($1 + 1))" "$DIR/log/operator.log") ||
		operator_is_quietly_up
}

# Above the level "info" it does not say when it is ready, and its workers are the only sign.
operator_is_quietly_up() {
	grep --quiet --extended-regexp '^[^#]*level"?: *.?(warning|error)' "$DIR/operator.yaml" &&
		pgrep --parent "$(daemon_pid operator)" --exact pool-worker
}

# Prints the build's folder.
operator_build() {
	local options=()
	[[ ! -e $DIR/sanitize ]] || options=(--sanitize)
	"$CHECKOUT/contrib/build" "${options[@]}" ||
		die "the operator does not build; mend what contrib/build reports above"
}

operator_load_image() {
	local built work=$DIR/tmp/image
	built=$(operator_build)
	rm -rf "$work"
	make --silent --directory "$built" install-exec DESTDIR="$work/staged" >/dev/null
	"$LAB/images/build" "$work/staged" "$work/image.tar"
	containerd_import "$work/image.tar"
	rm -rf "$work"
	echo lab.test/nextcloud-operator:lab
}

operator_copy_programs() {
	local built name
	built=$(operator_build)
	# Renaming replaces even a program that a lingering worker still runs.
	for name in "${PROGRAMS[@]}"; do
		install --mode 755 "$built/$name" "$DIR/bin/.$name"
		mv --force "$DIR/bin/.$name" "$DIR/bin/$name"
	done
}

operator_stop() {
	daemon_stop operator TERM ||
		die "the operator (pid $(<"$DIR/operator.pid")) still runs 60 s after SIGTERM;" \
			"see $DIR/log/operator.log for what it waits for, or kill it"
}
