"""Two operators and one Lease: who leads, and that the two never work at the same time."""

import signal

import pytest

from harness.daemon import WORKERS, has_ended, time_of
from harness.lab import LEASE
from harness.waiting import eventually
from harness.worker_probes import await_release, start_installing
from harness.world import OPERATOR_NAMESPACE

LEADS = "this operator now leads"
SHORT = {"duration": "6s"}
FOR_EVER = {"duration": "1h"}  # whoever waits that out fails the test


@pytest.fixture
def lease(vacant_lab):
    return vacant_lab.kube.at("Lease", "nextcloud-operator", OPERATOR_NAMESPACE)


def stand_by(rival, **config):
    rival.start(**config)
    rival.await_line("standing by while")


def test_a_warm_standby_does_nothing_until_sigterm_hands_over(daemon, rival, lease, daemon_world):
    daemon.start(lease=FOR_EVER)
    daemon.await_line(LEADS)
    stand_by(rival, lease=FOR_EVER)
    daemon_world.pool(0).await_ready()
    assert (daemon.get("/readyz"), rival.get("/readyz")) == (
        (200, "leading\n"),
        (200, "standing by\n"),
    )
    assert (daemon.metrics()["leader"], rival.metrics()["leader"]) == (1, 0)
    assert not rival.log.lines(": done")
    assert all(rival.workers(program) for program in WORKERS)
    transitions, audit = lease.get()["spec"]["leaseTransitions"], daemon_world.lab.audit()

    daemon.stop()

    daemon_world.pool(0).await_ready()
    spec = lease.get()["spec"]
    assert rival.await_line(LEADS).endswith(spec["holderIdentity"])
    assert spec["leaseTransitions"] == transitions + 1
    assert not [each for each in audit.requests() if each["verb"] == "list"]
    assert not daemon.complaints() + rival.complaints()


@pytest.mark.thorough
def test_a_draining_leader_keeps_the_lease_until_its_jobs_end(daemon, proxy, rival, daemon_world):
    instance, install, descendants = start_installing(
        daemon, proxy, daemon_world, timers={"drain": "1h"}
    )
    stand_by(rival)

    daemon.process.terminate()
    daemon.await_line("stopping once")
    renewals = len(proxy.seen(f"^PUT .*{LEASE}"))
    eventually(lambda: len(proxy.seen(f"^PUT .*{LEASE}")) >= renewals + 2)

    assert daemon.get("/readyz") == (503, "stopping\n")
    assert not rival.log.lines(LEADS)
    install.release()
    rival.await_line(LEADS)
    assert all(map(has_ended, descendants))
    assert instance.status()["helmRelease"]["info"]["status"] == "deployed"


def test_a_killed_leader_is_waited_out_even_if_its_lease_is_deleted(
    daemon, rival, lease, daemon_world
):
    daemon.start(lease=SHORT)
    daemon.await_line(LEADS)
    stand_by(rival)

    daemon.process.kill()
    daemon.await_exit()
    renewed = time_of(lease.get()["spec"]["renewTime"])
    lease.delete()

    daemon_world.pool(0).await_ready()
    assert time_of(rival.await_line(LEADS)) - renewed >= 6


@pytest.mark.thorough
def test_a_restart_retakes_its_own_lease_and_a_twin_does_not(daemon, rival, daemon_world):
    daemon.start(lease=FOR_EVER)
    name = daemon.await_line(LEADS).split()[-1]
    daemon.process.kill()
    daemon.await_exit()

    daemon.start()

    assert daemon.await_line(LEADS).endswith(name)
    stand_by(rival, cacheDirectory=str(daemon.folder / "cache"))


def test_a_leader_that_cannot_renew_stops_its_helm_first(daemon, proxy, rival, daemon_world):
    instance, install, _ = start_installing(daemon, proxy, daemon_world, lease=SHORT)
    helms = daemon.helms()
    stand_by(rival)

    renewals = proxy.hold(LEASE)

    taken = rival.await_line(LEADS)
    assert all(map(has_ended, helms))
    assert time_of(daemon.await_line("lost the lease")) < time_of(taken)
    eventually(lambda: daemon.get("/readyz") == (503, "cannot get at the lease\n"))
    assert daemon.get("/healthz")[0] == 200
    install.drop()
    await_release(instance)

    renewals.drop()
    eventually(lambda: daemon.get("/readyz") == (200, "standing by\n"))
    rival.stop()
    await_release(daemon_world.instance(replicas=0))


@pytest.mark.thorough
def test_the_helm_of_a_frozen_leader_dies_before_the_standby_starts(
    daemon, proxy, rival, daemon_world
):
    instance, install, descendants = start_installing(daemon, proxy, daemon_world, lease=SHORT)
    stand_by(rival)

    daemon.process.send_signal(signal.SIGSTOP)
    try:
        rival.await_line(LEADS)
        assert all(map(has_ended, descendants))
        with pytest.raises(TimeoutError):
            daemon.get("/healthz", timeout=0.5)
    finally:
        daemon.process.send_signal(signal.SIGCONT)

    daemon.await_line("lost the lease")
    install.drop()
    await_release(instance)
    eventually(lambda: daemon.get("/readyz") == (200, "standing by\n"))


@pytest.mark.thorough
def test_a_lease_that_another_has_written_is_given_up(daemon, lease):
    daemon.start()
    daemon.await_line(LEADS)
    lease.patch(spec={"holderIdentity": "another", "leaseDurationSeconds": 1})
    assert "another has taken it" in daemon.await_line("lost the lease")
    daemon.await_line(LEADS, 2)


@pytest.mark.thorough
def test_a_leader_makes_a_deleted_lease_again(daemon, lease):
    daemon.start()
    name = daemon.await_line(LEADS).split()[-1]
    lease.delete()
    assert eventually(lease.get)["spec"]["holderIdentity"] == name
    assert not daemon.complaints()


def test_without_the_right_to_the_lease_no_job_runs_unless_it_is_switched_off(
    daemon, proxy, daemon_world
):
    proxy.on(LEASE, lambda request: request.answer(403, 'User "x" cannot get resource "leases"'))
    pool = daemon_world.pool(0)
    daemon.start()
    assert "; apply conf/rbac.yaml" in daemon.await_line("cannot get at the Lease")
    assert daemon.get("/readyz")[0] == 503
    assert pool.status()["observedGeneration"] == 0

    daemon.stop()
    daemon.start(lease={"enabled": False})

    pool.await_ready()
    assert daemon.get("/readyz") == (200, "leading\n")
