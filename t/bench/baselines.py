"""Two other ways to give a warm Nextcloud to a tenant: by helm, and by the least that it takes."""

import json
import time

from client import host_answers
from harness.kube import OURS
from harness.lab import merged
from harness.waiting import TIMEOUT, eventually

# Or every five minutes a pod would start for each instance, into whatever is being timed.
NO_CRON = {"cronjob": {"enabled": False}}
GROUP, VERSION = OURS.split("/")
TWIN_GROUP = "twin.example.com"


def await_host(address, host):
    deadline = time.monotonic() + TIMEOUT
    while not host_answers(address, host):
        assert time.monotonic() < deadline, f"{address} does not answer for {host}"
        time.sleep(0.01)


class WarmRelease:
    """A Nextcloud that the operator knows nothing of, with the image and probes of a spare."""

    def __init__(self, rig, spare):
        self.rig, self.namespace = rig, rig.world.new_namespace()
        (self.chart,) = (rig.lab.folder / "charts").glob("nextcloud-*.tgz")
        given = json.loads(rig.helm("get", "values", spare.name, "-n", spare.namespace, "-ojson"))
        same = ("image", "resources", "startupProbe", "readinessProbe", "livenessProbe")
        self.values = {key: given[key] for key in same} | NO_CRON
        self.values |= {"fullnameOverride": "warm", "persistence": {"enabled": True}}
        self.apply({"host": "localhost"})
        self.address = rig.kube.at("Service", "warm", self.namespace).get()["spec"]["clusterIP"]
        await_host(self.address, "localhost")

    def apply(self, nextcloud):
        values = json.dumps(merged(self.values, {"nextcloud": nextcloud}))
        arguments = ["warm", self.chart, "--namespace", self.namespace, "--values=-"]
        self.rig.helm("upgrade", "--install", *arguments, input=values)

    def rehost(self, host):
        """Without --wait: that the Service answers is the earliest sign of a ready pod."""
        hook = (
            f"#!/bin/sh\nphp /var/www/html/occ config:system:set trusted_domains 1 --value={host}\n"
        )
        assert not host_answers(self.address, host)
        started = time.monotonic()
        self.apply({"host": host, "hooks": {"before-starting": hook}})
        await_host(self.address, host)
        return time.monotonic() - started

    def pod(self):
        (found,) = self.rig.kube.list("Pod", self.namespace)
        return self.rig.kube.at("Pod", found["metadata"]["name"], self.namespace)


class Floor:
    """The writes that a handover cannot do without, and its exec, with no read and no event.

    They go to twins of our CRDs, which cost the API server the same and wake no operator."""

    def __init__(self, rig, spare):
        self.rig, self.kube = rig, rig.kube
        self.warm = WarmRelease(rig, spare)
        self.version = f"{TWIN_GROUP}/{VERSION}"
        self.root = f"/apis/{self.version}/namespaces/{self.warm.namespace}"
        self.define_twin("nextclouds")
        self.define_twin("nextcloudinstances")

    def define_twin(self, plural):
        spec = self.kube.at("CustomResourceDefinition", f"{plural}.{GROUP}").get()["spec"]
        twin = self.kube.create(
            "CustomResourceDefinition", f"{plural}.{TWIN_GROUP}", spec={**spec, "group": TWIN_GROUP}
        )
        eventually(lambda: twin.condition("Established").get("status") == "True")
        self.kube.request("GET", f"{self.root}/{plural}")

    def create(self, kind, name, spec):
        path = f"{self.root}/{kind.lower()}s"
        body = {"apiVersion": self.version, "kind": kind, "metadata": {"name": name}, "spec": spec}
        self.kube.request("POST", path, body)
        return f"{path}/{name}"

    def hand_over(self, model, host):
        """`model` is a claim that the operator has served. What it wrote is written again."""
        kube, name, namespace = self.kube, self.rig.world.name("floor"), self.warm.namespace
        claim, instance = model.get(), model.instance().get()
        ingress, login = model.instance().part("Ingress").get()["spec"], model.login()
        spare = self.create("NextcloudInstance", name, {"profile": "development"})
        record = kube.create("ConfigMap", f"{name}-record", namespace)
        pod, for_exec = self.warm.pod(), kube.connect()
        settings = {"trusted_domains": ["localhost", host], "overwrite.cli.url": f"http://{host}"}
        occ = ["php", "/var/www/html/occ", "-n", "config:import", "php://stdin"]
        assert not host_answers(self.warm.address, host)
        self.rig.await_quiet()

        started = time.monotonic()
        tenant = self.create("Nextcloud", name, claim["spec"])
        kube.merge(tenant, metadata=marks_of(claim))
        kube.merge(spare, metadata=marks_of(instance), spec=instance["spec"])
        kube.create("ConfigMap", name, namespace, data={"subject": host})
        kube.create("Ingress", name, namespace, spec=ingress)
        kube.merge(record.path, data={"applied": '{"inUse":true}'})
        kube.execute(for_exec, pod, occ, json.dumps({"system": settings}))
        kube.merge(f"{spare}/status", status=instance["status"])
        kube.merge(tenant, metadata={"annotations": {"handed-over": "now"}})
        kube.create("Secret", name, namespace, stringData=login)
        kube.merge(f"{tenant}/status", status=claim["status"])
        await_host(self.warm.address, host)
        return time.monotonic() - started


def marks_of(found):
    return {key: found["metadata"].get(key) for key in ("labels", "annotations", "finalizers")}
