"""A pool's life: its status, its size, its namespaces, and how its spares are replaced."""

import contextlib
from datetime import datetime, timedelta

import pytest
import yaml

from harness.history import history, phases, statuses
from harness.waiting import eventually

NO_PODS = {"replicas": 0}
MARK = "/var/www/html/config/.operator-tenant"


def fewest_ready(states):
    return min(
        sum(
            each.get("status", {}).get("phase") == "Ready"
            and "deletionTimestamp" not in each["metadata"]
            for each in state.values()
        )
        for state in states
    )


def instance_history(pool):
    return history(pool.kube, "NextcloudInstance", labels=f"pool={pool.name}")


def test_status_counts_and_phases_as_a_pool_scales_both_ways(lab, world):
    with history(lab.kube, "NextcloudPool") as states:
        pool = world.pool(1).await_ready()
    assert phases(states, pool) == ["Pending", "Scaling", "Ready"]
    tenants = world.claim(pool).await_ready().instance()

    lab.kubectl("scale", "ncp", pool.name, "--replicas=2")

    spares = pool.await_ready().spares()
    counts = {"replicas": 2, "ready": 3, "unassigned": 2, "available": 2, "assigned": 1}
    eventually(lambda: pool.status().items() >= counts.items())
    listed = {
        each["name"]: (each["phase"], each["assigned"]) for each in pool.status()["instances"]
    }
    assert listed == {tenants.name: ("Ready", True)} | {
        each.name: ("Ready", False) for each in spares
    }

    (kept,) = pool.change(replicas=1).await_ready().await_spares(1)
    (dropped,) = [each for each in spares if each.key != kept.key]
    pool.delete()

    pool.await_gone()
    dropped.await_erased()
    kept.await_erased()
    assert "deletionTimestamp" not in tenants.get()["metadata"]


@pytest.mark.thorough
def test_a_pattern_names_each_namespace_and_a_new_one_moves_the_spares(world):
    pool = world.pool(1, NO_PODS, instanceNamespacePattern="hosted-*-eu")
    (old,) = pool.await_spares(1)
    assert old.namespace == f"hosted-{old.name}-eu"

    pool.change(instanceNamespacePattern="*")

    (new,) = pool.await_spares(1, other_than=[old])
    assert new.namespace == new.name


def test_a_shared_namespace_outlives_its_instances(lab, world):
    shared = world.new_namespace()
    bystander = world.secret({"key": "value"}, namespace=shared)
    pool = world.pool(2, instanceNamespacePattern=shared).await_ready()
    assert [each.namespace for each in pool.spares()] == [shared, shared]
    claim = world.claim(pool).await_ready()
    instance = claim.instance()
    instance.store_data()
    eventually(lambda: pool.status()["ready"] == 3)

    pool.delete()
    pool.await_spares(0)
    instance.check_data()
    claim.delete()

    instance.await_gone()
    assert lab.kube.at("Namespace", shared).status()["phase"] == "Active"
    for kind in ("PersistentVolumeClaim", "Deployment", "Service", "CronJob", "RoleBinding"):
        eventually(lambda kind=kind: not lab.kube.list(kind, shared))
    assert [each["metadata"]["name"] for each in lab.kube.list("Secret", shared)] == [
        bystander.name
    ]
    assert [each["metadata"]["name"] for each in lab.kube.list("ConfigMap", shared)] == [
        "kube-root-ca.crt"
    ]


def test_a_changed_profile_replaces_spares_new_before_old(world):
    profile = world.profile({})
    pool = world.pool(1, {"profile": profile.name}, {"recreateOnProfileChange": True})
    tenants = world.claim(pool.await_ready()).await_ready().instance()
    (old,) = pool.await_spares(1)
    old.await_ready()

    with history(
        world.kube, "NextcloudInstance", labels=f"pool={pool.name},assigned=false"
    ) as states:
        profile.patch(spec={"defaults": {"resources": {"limits": {"memory": "700Mi"}}}})
        (new,) = pool.await_spares(1, other_than=[old])
        new.await_ready()

    assert fewest_ready(states) == 1
    assert new.container()["resources"]["limits"]["memory"] == "700Mi"
    eventually(lambda: tenants.container()["resources"]["limits"]["memory"] == "700Mi")


@pytest.mark.thorough
def test_without_recreate_a_spare_takes_what_it_can_where_it_is(world):
    profile = world.profile(NO_PODS)
    pool = world.pool(1, {"profile": profile.name})
    (spare,) = pool.await_spares(1)
    spare.await_phase("Suspended")

    profile.patch(spec={"defaults": {"resources": {"limits": {"memory": "700Mi"}}}})
    pool.change(template={"spec": {"resources": {"limits": {"cpu": "3"}}}})

    eventually(lambda: spare.container()["resources"]["limits"] == {"cpu": "3", "memory": "700Mi"})
    assert [each.key for each in pool.spares()] == [spare.key]


@pytest.mark.thorough
def test_without_recreate_a_spare_is_replaced_for_what_it_cannot_take(world):
    """It must have run, or it might take another database where it is."""
    profile = world.profile({})
    pool = world.pool(1, {"profile": profile.name}).await_ready()
    (spare,) = pool.spares()

    profile.patch(spec={"defaults": {"database": {"managed": True}}})

    (new,) = pool.await_spares(1, other_than=[spare])
    eventually(new.part("StatefulSet", "postgresql").get)


@pytest.mark.thorough
def test_an_old_spare_is_replaced_new_before_old(world):
    pool = world.pool(1, lifecycle={"maxUnassignedAge": "7d"}).await_ready()
    (old,) = pool.spares()

    with instance_history(pool) as states:
        pool.change(lifecycle={"maxUnassignedAge": "1s"})
        old.await_gone()
        pool.change(lifecycle={"maxUnassignedAge": "168h"}).await_ready()

    assert fewest_ready(states) == 1


@pytest.mark.thorough
def test_a_spare_whose_install_was_cut_off_is_replaced(lab, world):
    pool = world.pool(1).await_ready()
    (broken,) = pool.spares()

    with history(lab.kube, "NextcloudPool") as states:
        broken.undo_install()
        pool.await_spares(1, other_than=[broken])
        pool.await_ready()

    assert max(status.get("replacements", 0) for status in statuses(states, pool)) == 1
    assert "replacements" not in pool.status()


@pytest.mark.parametrize(
    "found_by", [pytest.param("a new pod", marks=pytest.mark.thorough), "the handover"]
)
def test_a_spare_with_another_tenants_mark_is_set_aside(world, found_by):
    pool = world.pool(1).await_ready()
    (marked,) = pool.spares()
    marked.store_data()
    marked.exec("sh", "-c", f"echo another >{MARK}")
    host = world.host()
    if found_by == "a new pod":
        marked.delete_pod()
        eventually(lambda: marked.labels()["assigned"] == "retained")

    claim = world.claim(pool, ingress={"host": host}).await_ready()

    assert claim.instance().key != marked.key
    assert marked.labels()["assigned"] == "retained"
    assert marked.http("GET", "/status.php", host)[0] == 400
    assert not marked.part("Ingress").get()
    assert [each["metadata"]["name"] for each in world.kube.list("Secret", world.namespace)] == [
        claim.status()["adminSecret"]
    ]
    pool.delete()
    pool.await_gone()
    marked.check_data()


@pytest.mark.thorough
def test_a_template_whose_installs_keep_failing_backs_off(world):
    hooks = {"post-installation": "#!/bin/sh\nrm /var/www/html/config/config.php\n"}
    pool = world.pool(0, {"helm": {"values": {"nextcloud": {"hooks": hooks}}}})

    with instance_history(pool) as states:
        pool.change(replicas=1)
        pool.await_failure("InstallInterrupted")
        eventually(lambda: len({name for state in states for name in state}) >= 3)

    made = {
        name: each["metadata"]["creationTimestamp"]
        for state in states
        for name, each in state.items()
    }
    _, second, third, *_ = sorted(map(datetime.fromisoformat, made.values()))
    assert third - second >= timedelta(seconds=10)


@contextlib.contextmanager
def deleted(handle):
    spec = handle.get()["spec"]
    handle.delete()
    try:
        yield
    finally:
        handle.kube.create(handle.kind, handle.name, spec=spec)


@pytest.mark.thorough
def test_nothing_is_made_from_a_built_in_whose_override_has_gone(lab, world):
    pool = world.pool(1, NO_PODS, {"recreateOnProfileChange": True})
    (spare,) = pool.await_spares(1)
    spare.await_phase("Suspended")
    overrides = [
        (lab.kube.at("NextcloudProfile", "development"), "ProfileNotFound"),
        (lab.kube.at("NextcloudVersionMap", "default"), "VersionMapNotFound"),
    ]

    for override, reason in overrides:
        with history(lab.kube, "NextcloudInstance") as states, deleted(override):
            assert override.name in pool.await_failure(reason)
            claim = world.claim(replicas=0)
            assert override.name in claim.await_failure(reason)
            pool.change(replicas=2).await_failure(reason)
            pool.change(replicas=1).await_failure(reason)
            made = {each["metadata"]["name"] for each in lab.kube.list("NextcloudInstance")}

        assert made == set(states[0])
        claim.await_phase("Suspended")
        spare.await_phase("Suspended")
        assert [each.key for each in pool.spares()] == [spare.key]


@pytest.mark.thorough
def test_a_spare_that_cannot_be_made_costs_one_namespace_and_backs_off(lab, world):
    name = world.name("no-spares")
    rule = {"apiGroups": ["k8s.bnerd.com"], "apiVersions": ["*"], "operations": ["CREATE"]}
    policy = {
        "matchConstraints": {"resourceRules": [{**rule, "resources": ["nextcloudinstances"]}]},
        "validations": [{"expression": "false", "message": "not today", "reason": "Forbidden"}],
    }
    parts = {
        "ValidatingAdmissionPolicy": policy,
        "ValidatingAdmissionPolicyBinding": {"policyName": name, "validationActions": ["Deny"]},
    }
    head = {"apiVersion": "admissionregistration.k8s.io/v1", "metadata": {"name": name}}
    manifest = yaml.safe_dump_all({**head, "kind": kind, "spec": parts[kind]} for kind in parts)

    def is_denied():
        probe = {"apiVersion": "k8s.bnerd.com/v1alpha1", "kind": "NextcloudInstance"}
        text = yaml.safe_dump({**probe, "metadata": {"name": "probe"}})
        tried = lab.kubectl("create", "--dry-run=server", "-f", "-", input=text, check=False)
        return "not today" in tried.stderr

    def tries():
        return [
            datetime.fromisoformat(each["requestReceivedTimestamp"])
            for each in audit.writes("nextcloudinstances")
            if each["verb"] == "create"
        ]

    lab.kubectl("create", "-f", "-", input=manifest)
    try:
        eventually(is_denied)
        audit = lab.audit()
        pool = world.pool(2, NO_PODS)
        assert "not today" in pool.await_failure("KeepsFailing")
        eventually(lambda: len(tries()) >= 6)
        namespaces = [
            each for each in audit.writes() if each["objectRef"]["resource"] == "namespaces"
        ]
        assert [each["verb"] for each in namespaces] == ["create"]
        assert tries()[5] - tries()[4] >= timedelta(seconds=2)
    finally:
        lab.kubectl("delete", "-f", "-", input=manifest)

    spares = pool.await_spares(2)
    assert namespaces[0]["objectRef"]["name"] in [each.namespace for each in spares]
