"""The locks on hosts."""

import contextlib

from harness.kube import ApiError
from harness.world import OPERATOR_NAMESPACE


def host_lock(world, host):
    """The ConfigMap that holds or reserves a host."""
    locks = world.kube.list("ConfigMap", OPERATOR_NAMESPACE, "k8s.bnerd.com/lock=host")
    (name,) = [each["metadata"]["name"] for each in locks if each["data"]["subject"] == host]
    return world.kube.at("ConfigMap", name, OPERATOR_NAMESPACE)


def cancel_reservations(kube, locks):
    """As an administrator does who lets any tenant have the hosts that others gave up."""
    for metadata in (each["metadata"] for each in locks):
        if "k8s.bnerd.com/reserved-for" in metadata.get("labels", {}):
            path = kube.at("ConfigMap", metadata["name"], OPERATOR_NAMESPACE).path
            as_seen = {key: metadata[key] for key in ("uid", "resourceVersion")}
            with contextlib.suppress(ApiError):  # its own tenant has taken it again
                kube.request("DELETE", path, {"preconditions": as_seen})
