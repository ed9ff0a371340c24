# shellcheck shell=bash
# The lab's one node: kubelet, scheduler, Services, DNS and volumes.

node_launch() {
	install --mode 644 "$LAB/provisioner.py" "$DIR/etc"
	{
		cat "$LAB/etc/kubelet.yaml"
		echo "clusterDNS: [$NODE_IP]"
	} >"$DIR/etc/kubelet.yaml"
	cat >"$DIR/etc/Corefile" <<-END
		. {
		  bind $NODE_IP
		  kubernetes cluster.local {
		    kubeconfig kubeconfig lab
		    ttl 1
		  }
		}
		import *.zones
	END

	daemon_launch kubelet kubelet --config etc/kubelet.yaml --kubeconfig kubeconfig --node-ip "$NODE_IP"
	daemon_launch kube-scheduler kube-scheduler --kubeconfig kubeconfig --leader-elect=false \
		--secure-port 0 --kube-api-qps 500 --kube-api-burst 1000
	# The zeros keep kube-proxy away from the kernel's conntrack settings.
	daemon_launch kube-proxy kube-proxy --kubeconfig kubeconfig --proxy-mode nftables \
		--cluster-cidr "$POD_NET" --conntrack-max-per-core 0 \
		--conntrack-tcp-timeout-established 0 --conntrack-tcp-timeout-close-wait 0
	daemon_launch coredns coredns -conf etc/Corefile
	daemon_launch provisioner python3 etc/provisioner.py "$API_URL" "$DIR"
	as_admin kubectl create --filename "$LAB/etc/storage-class.yaml" >/dev/null
}

node_await() {
	local name
	daemon_await kubelet node_takes_pods
	daemon_await kube-proxy as_admin curl --silent --max-time 1 --cacert "$DIR/ca.crt" \
		"https://$API_SERVICE_IP/readyz"
	for name in kube-scheduler coredns provisioner; do
		daemon_await "$name" daemon_pid "$name"
	done
}

node_takes_pods() {
	local node
	node=$(api_get /api/v1/nodes/node) && [[ $node == *KubeletReady* && $node != *NoSchedule* ]]
}
