"""The Events that tell users of each step."""

import pytest

from harness.commands import command
from harness.volume_faults import Volume
from harness.waiting import eventually


def event_reasons(subject):
    """The reasons of its events, oldest first. They outlive it."""
    events = subject.kube.list("Event", subject.namespace or "default")
    events.sort(key=lambda event: int(event["metadata"]["resourceVersion"]))
    return [
        event["reason"]
        for event in events
        if event["involvedObject"]["name"] == subject.name
        and event["source"].get("component") == "nextcloud-operator"
    ]


def await_told(subject, *reasons):
    """These in this order, perhaps among others."""

    def arrived():
        assert [reason for reason in event_reasons(subject) if reason in reasons] == list(reasons)
        return True

    eventually(arrived)


@pytest.mark.app_store
def test_each_step_of_a_tenants_life_is_told_once(world):
    pool = world.pool(1).await_ready()
    (instance,) = pool.spares()
    await_told(pool, "SpareCreated", "Ready")
    await_told(instance, "Released")

    claim = world.claim(pool, ingress={"host": world.host()}, reclaimPolicy="Retain").await_ready()
    await_told(claim, "Assigned", "Ready")
    pool.await_spares(1, other_than=[instance])
    pool.change(replicas=0)
    await_told(pool, "SpareDropped")
    assert event_reasons(claim) == ["Assigned", "Ready"], "a handover pays for each"

    claim.change(apps={"calendar": {}, "custom": {"absent": {}}})
    await_told(claim, "AppsMissing")
    claim.change(apps={"custom": None})
    await_told(claim, "AppsMissing", "AllAppsHealthy")
    await_told(instance, "AppsEnabled", "AppsMissing", "AllAppsHealthy")

    volume = Volume(instance)
    volume.before("user_oidc:provider", "exit(1);")
    secret = {"name": world.secret({"secret": "shared"}).name, "key": "secret"}
    provider = "https://id.example.com/.well-known/openid-configuration"
    claim.change(oidc={"clientId": "one", "discoveryUri": provider, "clientSecretRef": secret})
    await_told(claim, "ProviderNotSet")
    volume.mend()
    claim.change(oidc={"clientId": "two"})
    await_told(claim, "ProviderNotSet", "ProviderSet")
    await_told(command(claim, "status"), "Started", "Succeeded")

    instance.delete()
    await_told(instance, "DeletionBlocked")
    claim.delete()
    await_told(claim, "InstanceRetained")
    await_told(instance, "DeletionBlocked", "Deleting", "Deleted")
