# The kubelet of a lab. lib/node.sh adds the address of the DNS server.
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration

# The host's cgroups, sysctls and disks are not the lab's to manage.
featureGates: {KubeletInUserNamespace: true}
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
localStorageCapacityIsolation: false
evictionHard: {memory.available: 50Mi}
makeIPTablesUtilChains: false
volumePluginDir: /var/lib/kubelet/flex

# An image that was collected could not be pulled again.
imageGCHighThresholdPercent: 100

# Only the lab's own network reaches this kubelet.
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}

maxPods: 500
kubeAPIQPS: 500
kubeAPIBurst: 1000
resolvConf: ""
clusterDomain: cluster.local
