"""Whether NetworkPolicies let one pod reach another. Nothing in the lab enforces them."""

import ipaddress

TESTS = {
    "In": lambda value, values: value in values,
    "NotIn": lambda value, values: value not in values,
    "Exists": lambda value, _: value is not None,
    "DoesNotExist": lambda value, _: value is None,
}


def selects(selector, found):
    labels = found["metadata"].get("labels", {})
    return selector.get("matchLabels", {}).items() <= labels.items() and all(
        TESTS[each["operator"]](labels.get(each["key"]), each.get("values"))
        for each in selector.get("matchExpressions", [])
    )


def outsider(address):
    """In place of a pod: something beyond the cluster."""
    return {"metadata": {}, "spec": {"containers": []}, "status": {"podIP": address}}


def is_in_block(block, pod):
    address = ipaddress.ip_address(pod["status"].get("podIP", "0.0.0.0"))
    ranges = [ipaddress.ip_network(each) for each in (block["cidr"], *block.get("except", []))]
    return address in ranges[0] and not any(address in each for each in ranges[1:])


def has_port(entry, pod, port, protocol):
    named = {
        each.get("name"): each["containerPort"]
        for container in pod["spec"]["containers"]
        for each in container.get("ports", [])
    }
    first = entry.get("port", port)
    first = named.get(first) if isinstance(first, str) else first
    return entry["protocol"] == protocol and first and first <= port <= entry.get("endPort", first)


class Network:
    """The policies as they are now, read by the rules of the Kubernetes API."""

    def __init__(self, kube):
        self.policies = kube.list("NetworkPolicy")
        self.namespaces = {each["metadata"]["name"]: each for each in kube.list("Namespace")}

    def allows(self, source, target, port, protocol="TCP"):
        def passes(direction, key, pod, other):
            home = pod["metadata"].get("namespace")
            specs = [
                each["spec"]
                for each in self.policies
                if each["metadata"]["namespace"] == home
                and direction in each["spec"]["policyTypes"]
                and selects(each["spec"]["podSelector"], pod)
            ]
            return not specs or any(
                (key not in rule or any(self._is_peer(each, other, home) for each in rule[key]))
                and (
                    "ports" not in rule
                    or any(has_port(each, target, port, protocol) for each in rule["ports"])
                )
                for spec in specs
                for rule in spec.get(direction.lower(), [])
            )

        return passes("Egress", "to", source, target) and passes("Ingress", "from", target, source)

    def _is_peer(self, peer, pod, home):
        namespace = pod["metadata"].get("namespace")
        if "ipBlock" in peer:
            return is_in_block(peer["ipBlock"], pod)
        if "namespaceSelector" in peer:
            fits = namespace and selects(peer["namespaceSelector"], self.namespaces[namespace])
        else:
            fits = namespace == home
        return fits and selects(peer.get("podSelector", {}), pod)


def port_of(instance, service=None):
    """The port of the pods to which one of its Services leads."""
    return instance.part("Service", service).get()["spec"]["ports"][0]["targetPort"]
