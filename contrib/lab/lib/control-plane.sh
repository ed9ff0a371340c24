# shellcheck shell=bash
# etcd, the API server and the controller manager: all that --api-only starts.

control_plane_launch() {
	install --mode 644 "$LAB/etc/audit-policy.yaml" "$DIR/etc"
	# No lab outlives its machine, so its data need not reach the disk.
	daemon_launch etcd etcd --data-dir etcd --logger zap --log-level error --unsafe-no-fsync
	daemon_await etcd inside curl --silent --fail http://127.0.0.1:2379/health
	api_server_launch
}

control_plane_complete() {
	api_server_await
	daemon_launch kube-controller-manager kube-controller-manager --kubeconfig kubeconfig \
		--leader-elect=false --secure-port 0 --flex-volume-plugin-dir /var/lib/kubelet/flex \
		--service-account-private-key-file etc/accounts.key --root-ca-file ca.crt \
		--kube-api-qps 500 --kube-api-burst 1000 --concurrent-namespace-syncs 30 \
		--pvclaimbinder-sync-period 3s
	daemon_await kube-controller-manager api_get /api/v1/namespaces/default/serviceaccounts/default
}

# api_get PATH: curl starts in a tenth of kubectl's time, which counts when polling.
api_get() {
	sed 's/,.*//; s/^/Authorization: Bearer /' "$DIR/etc/tokens.csv" |
		as_admin curl --silent --fail --max-time 5 --cacert "$DIR/ca.crt" --header @- "$API_URL$1"
}

api_server_launch() {
	daemon_launch kube-apiserver kube-apiserver --etcd-servers http://127.0.0.1:2379 \
		--advertise-address "$NODE_IP" --service-cluster-ip-range "$SERVICE_NET" \
		--tls-cert-file etc/server.crt --tls-private-key-file etc/server.key \
		--client-ca-file ca.crt --token-auth-file etc/tokens.csv --authorization-mode RBAC \
		--service-account-issuer https://kubernetes.default.svc \
		--service-account-key-file etc/accounts.key \
		--service-account-signing-key-file etc/accounts.key \
		--kubelet-preferred-address-types InternalIP \
		--audit-policy-file etc/audit-policy.yaml --audit-log-path log/audit.log \
		--audit-log-maxsize 100000
}

api_server_await() {
	daemon_await kube-apiserver api_get /readyz
}

api_server_start() {
	daemon_pid kube-apiserver >/dev/null || api_server_launch
	api_server_await
}

# Asked politely, the API server would wait a minute for its watches to end.
api_server_kill() {
	daemon_stop kube-apiserver KILL || die "the API server of $DIR does not end; run 'lab down $DIR'"
}
