"""What is deleted comes back, without a restart and never as an empty volume."""

import pytest

from harness.instance_probes import await_condition
from harness.waiting import eventually
from harness.worker_probes import ask_for_helm, revisions

pytestmark = [pytest.mark.thorough, pytest.mark.real]

KINDS = ("Service", "CronJob", "ConfigMap", "Secret", "ServiceAccount", "NetworkPolicy", "Ingress")
IRREPLACEABLE = ("-record", "-admin")
ACCOUNT = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "extra"}}
SECRET = {
    "apiVersion": "v1",
    "kind": "Secret",
    "metadata": {"name": "extra"},
    "data": {"a": "Yg=="},
}
VOLUME = {
    "apiVersion": "v1",
    "kind": "PersistentVolumeClaim",
    "metadata": {"name": "extra"},
    "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}},
}


def replaceable_parts(instance):
    """{(kind, name): contents} of Helm's objects and the operator's own."""
    found = {}
    for kind in KINDS:
        for label in ("k8s.bnerd.com/instance", "app.kubernetes.io/managed-by=Helm"):
            for each in instance.kube.list(kind, instance.namespace, label):
                spec, name = each.get("spec", {}), each["metadata"]["name"]
                if not name.endswith(IRREPLACEABLE):
                    spec = {key: spec[key] for key in spec if not key.startswith("clusterIP")}
                    found[kind, name] = (spec, each.get("data"), each["metadata"]["labels"])
    return found


def delete(instance, parts):
    for kind, name in parts:
        instance.kube.at(kind, name, instance.namespace).delete()


def test_deleted_parts_come_back_and_no_pod_restarts(daemon, daemon_world):
    daemon.start(timers={"drift": "1h"})
    host, values = daemon_world.host(), {"extraManifests": [ACCOUNT, SECRET, VOLUME]}
    instance = daemon_world.instance(ingress={"host": host}, helm={"values": values}).await_ready()
    instance.store_data()
    pods, parts = instance.incarnation(), replaceable_parts(instance)
    assert {kind for kind, _ in parts} >= set(KINDS) - {"NetworkPolicy"}
    volume = instance.kube.at("PersistentVolumeClaim", "extra", instance.namespace)

    def all_are_back():
        assert replaceable_parts(instance) == parts
        return True

    volume.delete()
    eventually(lambda: not volume.get())
    delete(instance, parts)
    eventually(all_are_back)

    daemon.stop()
    delete(instance, parts)
    daemon.start(timers={"drift": "3s"})
    eventually(all_are_back)
    instance.await_ready().check_data(host=host)

    hard = {"services": "0", "count/cronjobs.batch": "0"}
    quota = instance.kube.create("ResourceQuota", "full", instance.namespace, spec={"hard": hard})
    eventually(lambda: len(quota.status().get("used", {})) == len(hard))
    instance.part("CronJob", "cron").delete()
    assert "quota" in await_condition(instance, "Released", "False", "PartLost")
    instance.nudge().await_ready()
    instance.part("Service").delete()
    assert f"Service {instance.name}" in instance.await_failure("ServiceLost")
    quota.delete()
    eventually(all_are_back)
    instance.await_ready()
    assert (instance.incarnation(), revisions(instance)) == (pods, ["deployed"])

    # Helm itself would make the volume again.
    has_run = ask_for_helm(instance)
    assert "extra" in instance.await_failure("VolumeLost")
    assert not volume.get()
    instance.change(helm={"values": {"extraManifests": [ACCOUNT, SECRET]}})
    eventually(has_run)
    assert instance.await_ready().incarnation() == pods
    assert not volume.get()


def test_a_release_without_an_inventory_gets_one_without_helm(daemon, daemon_world):
    daemon.start()
    instance = daemon_world.instance(replicas=0)
    instance.await_phase("Suspended")
    service, inventory = instance.part("Service"), instance.status()["inventory"]
    daemon.stop()
    service.patch(metadata={"labels": {"k8s.bnerd.com/release": None}})
    forgotten = {"status": {"inventory": None}}
    instance.kube.request(
        "PATCH", f"{instance.path}/status", forgotten, "application/merge-patch+json"
    )

    daemon.start()

    eventually(lambda: instance.status().get("inventory") == inventory)
    assert not daemon.log.lines("running helm")
    service.delete()
    instance.part("Deployment").delete()
    eventually(lambda: service.get() and instance.part("Deployment").get())
