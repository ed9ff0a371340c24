"""What a tenant may take, as nextcloud.tenants.limits and minVersion say."""

import pytest

from harness.waiting import eventually


@pytest.mark.thorough
def test_limits_bind_only_what_changes(lab, world):
    large = {"replicas": 0, "version": 32, "persistence": {"size": "5Gi"}}
    old = world.claim(**large)
    greedy = world.claim(replicas=0, redis={"resources": {"limits": {"cpu": 64}}})
    old.await_phase("Suspended")
    assert "at most 8;" in greedy.await_failure("FieldNotAllowed")
    assert not greedy.status().get("instanceRef")

    limits = {"storage": "3Gi", "cpu": 64}
    lab.configure({"nextcloud": {"tenants": {"limits": limits, "minVersion": 33}}})

    greedy.await_phase("Suspended")
    old.nudge().await_phase("Suspended")
    old.change(persistence={"size": "6Gi"})
    assert "tenants.limits.storage" in old.await_failure("FieldNotAllowed")
    volume = old.instance().part("PersistentVolumeClaim", "nextcloud")
    assert volume.get()["spec"]["resources"]["requests"]["storage"] == "5Gi"
    old.change(**large).await_phase("Suspended")

    new = world.claim(replicas=0, version=32)
    imported = world.claim(restoreFrom={"import": {"version": lab.versions[32]}})
    for each in (new, imported):
        eventually(lambda each=each: "older than 33" in each.await_failure("FieldNotAllowed"))
    new.change(version="stable").await_phase("Suspended")
