"""A bad view of the world loses no tenant's data, and hands it to nobody else."""

import pytest

from harness.faults import views
from harness.faults.tenancy import MarkedCommand, live_through
from harness.faults.views import LOCKS, RECORDS, View
from harness.sampling import sample
from harness.waiting import eventually
from harness.worker_probes import await_drift_tick, await_release

FAULTS = [
    views.late_watches,
    views.hidden_events_then_410,
    views.answers_429,
    views.answers_500,
    views.silent_connections,
    views.api_server_restart,
    views.rotated_token,
    views.frozen_leader,
]


@pytest.fixture
def view(daemon, rival, proxy, daemon_world):
    return View(daemon, rival, proxy)


def falls_silent(view):
    """No write and no exec during two drift ticks."""
    (found,) = view.lab.kube.list("NextcloudPool")
    pool = view.lab.kube.at("NextcloudPool", found["metadata"]["name"])
    operators = [each for each in (view.daemon, view.rival) if each.running]

    def silent_for_a_round():
        begun = len(view.work())
        for _ in range(2):
            await_drift_tick(pool, *operators)
        return not any(each.is_write for each in view.work()[begun:])

    return eventually(silent_for_a_round)


@pytest.mark.parametrize("fault", sample(FAULTS))
def test_fault_tenants_come_and_go(daemon, rival, proxy, daemon_world, view, fault, figure):
    (daemon.folder / "token").write_text(daemon.token)
    daemon.log_in({"tokenFile": "token"}, via=proxy)
    config = {"timers": {"drift": "1s"}}
    if fault is views.silent_connections:
        config["timers"]["watch"] = "2s"
    if fault is views.frozen_leader:
        config["lease"] = {"duration": "5s"}
        rival.log_in(via=proxy)
        rival.start(**config)
    daemon.start(**config)

    live_through(daemon_world, lambda: fault(view))

    assert view.strikes >= 3
    assert falls_silent(view)
    figure(f"bad views: {fault.__name__} struck {view.strikes} times")


@pytest.mark.sampled("a late watch of parts")
def test_fault_a_late_watch_opens_no_host_without_its_lock(daemon, daemon_world, view):
    daemon.start()
    instance, first, second = (
        daemon_world.instance().await_ready(),
        daemon_world.host(),
        daemon_world.host(),
    )

    def move_to(host):
        instance.change(ingress={"host": host}).await_ready()
        rules = (instance.part("Ingress").get() or {}).get("spec", {}).get("rules", [])
        assert [rule["host"] for rule in rules] == ([host] if host else [])
        assert not host or host in instance.locks()

    with view.behind("ingresses"):
        move_to(first)
        move_to(None)
    for late in (["ingresses"], [LOCKS], ["ingresses", LOCKS]):
        move_to(first)
        eventually(lambda: instance.locks() == [first])
        with view.behind(*late):
            move_to(second)
            move_to(first)
    eventually(lambda: instance.locks() == [first])


@pytest.mark.parametrize("late", [["secrets"], [RECORDS, "persistentvolumeclaims"]])
@pytest.mark.sampled("a late watch of parts")
def test_fault_an_instance_made_again_has_nothing_of_the_erased_one(
    daemon, daemon_world, view, late
):
    daemon.start()
    spec = {"replicas": 0, "database": {"deleteOnCleanup": True}}
    instance = daemon_world.instance(**spec)
    await_release(instance)
    parts = [
        instance.part("Secret", "initial-admin"),
        instance.part("ConfigMap", "record"),
        instance.part("PersistentVolumeClaim", "nextcloud"),
    ]

    with view.behind(*late):
        instance.delete()
        eventually(lambda: not any(each.get() for each in (instance, *parts)))
        daemon_world.instance(instance.name, **spec)
        eventually(lambda: instance.status().get("observedGeneration"))
        assert all(each.get() for each in parts)

    await_release(instance)
    instance.await_phase("Suspended")


@pytest.mark.sampled("a late watch of claims")
def test_fault_a_command_is_not_run_for_an_earlier_claim_of_its_name(
    daemon, proxy, daemon_world, view
):
    daemon.start()
    claim = daemon_world.claim(reclaimPolicy="Retain").await_ready()
    earlier = claim.instance()

    with view.behind("nextcloudinstances"):
        farewell = proxy.hold(f"^PATCH .*/nextclouds/{claim.name}[?]")
        claim.delete()
        farewell.await_requests()
        with view.behind("nextclouds"):
            farewell.release()
            claim.await_gone()
            marked = MarkedCommand(daemon_world.claim(name=claim.name))
            eventually(lambda: marked.command.condition("Complete"))
            assert "instanceRef" not in marked.command.status()

    marked.command.await_end("Succeeded")
    marked.check()
    assert claim.instance().key != earlier.key


@pytest.mark.sampled("a late watch of claims")
def test_fault_a_claim_that_is_gone_gives_and_gets_no_login(daemon, daemon_world, view):
    """Its namespace may be another tenant's by now."""
    daemon.start()
    secret = daemon_world.secret({"username": "ada", "password": "the first tenant's"})
    claim = daemon_world.claim(admin={"credentialsSecret": secret.name}).await_ready()
    instance = claim.instance()
    copy = daemon_world.kube.at("Secret", claim.status()["adminSecret"], claim.namespace)

    with view.behind("nextclouds"):
        claim.patch(metadata={"finalizers": None})
        claim.delete()
        copy.delete()
        secret.patch(stringData={"password": "the second tenant's"})
        view.let_it_act_on_old_objects()

    instance.await_failure("BindingLost")
    assert not copy.get()
    assert instance.login()["password"] == "the first tenant's"


@pytest.mark.sampled("a late watch of claims")
def test_fault_a_claim_that_goes_during_its_handover_gets_no_login(
    daemon, proxy, daemon_world, view
):
    daemon.start()
    pool = daemon_world.pool(1).await_ready()
    (spare,) = pool.spares()
    host_is_set = proxy.hold(f"/{spare.namespace}/.*/exec")
    claim = daemon_world.claim(pool, ingress={"host": daemon_world.host()})
    host_is_set.await_requests()

    with view.behind("nextclouds"):
        claim.patch(metadata={"finalizers": None})
        claim.delete()
        host_is_set.release()
        eventually(lambda: any(b"handed-over" in each.body for each in proxy.seen("^PATCH")))
        view.let_it_act_on_old_objects()

    spare.await_failure("BindingLost")
    assert not daemon_world.kube.list("Secret", claim.namespace)


@pytest.mark.sampled("a late watch of policies")
def test_fault_data_is_not_erased_by_a_profiles_former_policy(daemon, daemon_world, view):
    profile = daemon_world.profile({"database": {"deleteOnCleanup": True}})
    daemon.start()
    instance = daemon_world.instance(profile=profile.name, replicas=0)
    await_release(instance)

    with view.behind("nextcloudprofiles"):
        profile.patch(spec={"defaults": {"database": {"deleteOnCleanup": False}}})
        instance.delete()
        eventually(lambda: daemon.log.lines("changed under it") or not instance.get())
        view.let_it_act()

    instance.await_gone()
    assert daemon.await_line(f"instance {instance.key}: Deleted").endswith("are kept")
    assert instance.part("Secret", "initial-admin").get()


@pytest.mark.parametrize("spares", [0, 1])
@pytest.mark.sampled("a late watch of policies")
def test_fault_a_claim_does_not_get_a_pools_former_policy(daemon, daemon_world, view, spares):
    daemon.start()
    pool = daemon_world.pool(spares, {"replicas": 0}, lifecycle={"reclaimPolicy": "Delete"})
    eventually(lambda: pool.status().get("unassigned") == spares)

    with view.behind("nextcloudpools"):
        pool.patch(spec={"lifecycle": {"reclaimPolicy": "Retain"}})
        claim = daemon_world.claim(pool)
        daemon.await_line(f" nextcloud-operator: claim {claim.key}: ")

    instance = claim.instance()
    claim.delete()
    claim.await_gone()
    assert instance.labels()["assigned"] == "retained"
