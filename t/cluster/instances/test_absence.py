"""Nothing that cannot be undone follows from something that is missing or damaged."""

import json

import pytest

from harness.instance_probes import window
from harness.waiting import eventually


def size_of(instance):
    claim = instance.part("PersistentVolumeClaim", "nextcloud").get()
    return claim["spec"]["resources"]["requests"]["storage"]


def pin_of(instance):
    pin = json.loads(instance.part("ConfigMap", "record").get()["data"]["version"])
    return pin["version"], pin.get("target")


@pytest.fixture
def removable(lab):
    """Gives one of the lab's own objects and a function that restores it, as the end does too."""
    restorers = []

    def take(kind, name):
        handle = lab.kube.at(kind, name)
        spec = handle.get()["spec"]

        def restore():
            handle.delete()
            lab.kube.create(kind, name, spec=spec)

        restorers.append(restore)
        return handle, restore

    yield take
    for restore in restorers:
        restore()


def test_a_deleted_profile_or_field_neither_upgrades_nor_grows(removable, lab, world):
    profile, _ = removable("NextcloudProfile", "testing")
    small = {"version": 32, "persistence": {"size": "1Gi"}}
    profile.patch(spec={"defaults": {**small, "database": {"type": "postgresql"}}})
    spec = profile.get()["spec"]
    by_profile = world.claim(profile="testing", replicas=0)
    by_spec = world.claim(replicas=0, **small)
    for each in (by_profile, by_spec):
        each.await_phase("Suspended")

    profile.delete()
    by_spec.change(version=None, persistence=None)

    assert "testing" in by_profile.await_failure("ProfileNotFound")
    world.kube.create(profile.kind, profile.name, spec=spec)
    for each in (by_profile, by_spec):
        each.await_phase("Suspended")
        assert (pin_of(each.instance()), size_of(each.instance())) == (
            (lab.versions[32], None),
            "1Gi",
        )

    instance = by_spec.instance()
    template = instance.get()["metadata"]["annotations"]["k8s.bnerd.com/template"]
    instance.annotate("template", "{")
    instance.await_failure("TemplateDamaged")
    instance.annotate("template", template)

    by_spec.change(version=33, persistence={"size": "2Gi"}).await_phase("Suspended")
    assert (pin_of(by_spec.instance()), size_of(by_spec.instance())) == (
        (lab.versions[32], lab.versions[33]),
        "2Gi",
    )


@pytest.mark.thorough
def test_a_missing_version_map_leaves_no_version_that_never_ran(removable, lab, world):
    version_map, restore = removable("NextcloudVersionMap", "default")
    maintenance = {"autoUpdate": True, "windowStart": window(is_open=True)}
    running = world.instance(version=32, maintenance=maintenance).await_ready()
    pods = running.incarnation()

    version_map.delete()

    new = world.instance(version=33, replicas=0)
    new.await_phase("Suspended")
    assert pin_of(new) != (lab.versions[33], None)
    assert "next" not in running.nudge().await_ready().status()["desired"]
    assert "NextcloudVersionMap" in running.change(version=33).await_failure("VersionNotFound")
    running.change(version=32).await_ready()

    restore()

    eventually(lambda: pin_of(new) == (lab.versions[33], None))
    assert (pin_of(running), running.incarnation()) == ((lab.versions[32], None), pods)

    # A step to an image that cannot be had has not happened, and can be taken back.
    running.store_data()
    version_map.patch(spec={"versions": {lab.versions[33]: {"image": "lab.test/Absent:33"}}})
    running.change(version=33)
    eventually(lambda: "InvalidImageName" in running.condition("Ready")["message"])
    assert running.change(version=32).await_ready().status()["version"] == lab.versions[32]
    running.check_data()


def test_a_damaged_record_permits_nothing(world):
    instance = world.instance(version=32, replicas=0)
    instance.await_phase("Suspended")
    record = instance.part("ConfigMap", "record")

    for key in ("placement", "version", "applied"):
        sound = record.get()["data"][key]
        record.patch(data={key: sound[:-1]})
        message = instance.nudge().await_failure("RecordDamaged")
        assert key in message and record.name in message
        assert record.get()["data"][key] == sound[:-1]
        record.patch(data={key: sound})
        instance.await_phase("Suspended")


@pytest.mark.thorough
def test_a_spare_with_a_damaged_record_is_not_erased(world):
    pool = world.pool(1, {"replicas": 0})
    (spare,) = pool.await_spares(1)
    spare.await_phase("Suspended")
    spare.part("ConfigMap", "record").patch(data={"applied": '{"inUse": tr'})

    pool.change(replicas=0).await_spares(0)

    assert world.kube.at("Namespace", spare.namespace).status()["phase"] == "Active"
    volume = spare.part("PersistentVolumeClaim", "nextcloud").get()
    assert "deletionTimestamp" not in volume["metadata"]
