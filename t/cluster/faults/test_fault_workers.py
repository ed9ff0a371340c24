"""Whatever befalls a worker or its helm, the supervisor keeps its pid and its watches."""

import re
import resource
import shutil
import signal
from itertools import pairwise
from pathlib import Path

import pytest

from harness.commands import command
from harness.daemon import TOOLS, WORKERS, has_ended, time_of
from harness.volume_faults import Volume
from harness.waiting import eventually
from harness.worker_probes import await_release

FRAMES = {
    "torn": "attempt 1 failed",
    "torn-header": "attempt 1 failed",
    "stalled": "its job ran past its deadline",
    "oversized": "length 4294967295, which cannot be",
    "not-json": "killing pool-worker",
    "other-version": "the other side speaks protocol",
    "unknown-outcome": "makes no sense now",
    "unknown-kind": "makes no sense now",
}


@pytest.fixture(autouse=True)
def stable_supervisor(daemon, proxy, daemon_world):
    """A segmentation fault kills, as it does without the sanitizer, and leaves no core."""
    daemon.environment["ASAN_OPTIONS"] += ":handle_segv=0"
    daemon.launcher = [shutil.which("prlimit"), "--core=0"]
    yield
    assert daemon.running
    # A kind that the lab lacks is asked for every ten seconds, from version 0.
    served = [each for each in proxy.seen("watch=true") if each.query("resourceVersion") != "0"]
    watches = [(each.path, each.query("labelSelector")) for each in served]
    assert watches and len(watches) == len(set(watches))


def helm_that(daemon, name, misdeed):
    """Does this in place of installing a release whose name starts with `name`."""
    script = f'case "$*" in install*" -- {name}"*) {misdeed} ;; esac\nexec {TOOLS}/helm "$@"'
    return {"helm": daemon.script("fickle-helm", script)}


def mend_helm(daemon):
    (daemon.folder / "mended").symlink_to(TOOLS / "helm")
    (daemon.folder / "mended").replace(daemon.folder / "fickle-helm")


@pytest.mark.parametrize("number", [signal.SIGSEGV, signal.SIGSTOP])
@pytest.mark.sampled("a signal to a worker")
def test_fault_each_worker_is_struck_in_a_handover(daemon, proxy, daemon_world, number):
    at = {
        "helm-worker": proxy.hold("^POST .*/deployments"),
        "pool-worker": proxy.hold("^PATCH .*/nextcloudinstances/[^/]*[?].*-claim"),
        "occ-exec-worker": proxy.hold("/exec"),
    }
    deadline = "15s" if number == signal.SIGSTOP else "5m"
    daemon.start(workers={each: {"min": 1, "max": 1, "deadline": deadline} for each in WORKERS})
    pool = daemon_world.pool(1)
    (spare,) = pool.await_spares(1)

    def strike(program):
        at[program].await_requests()
        for pid in daemon.workers(program):
            daemon.signal(pid, number)
        at[program].release()

    strike("helm-worker")
    claim = daemon_world.claim(pool, ingress={"host": daemon_world.host()})
    strike("pool-worker")
    strike("occ-exec-worker")

    assert claim.await_ready().instance().key == spare.key
    assert spare.dav("PROPFIND", login=claim.login())[0] == 207
    assert len(pool.instances("true")) == 1
    assert daemon.log.lines("signal 11" if number == signal.SIGSEGV else "past its deadline")


@pytest.mark.sampled("a signal to a worker")
def test_fault_a_command_whose_worker_crashes_is_not_run_again(daemon, daemon_world):
    daemon.start(workers={"occ-exec-worker": {"min": 1, "max": 1, "maxWaiting": 0}})
    instance = daemon_world.instance().await_ready()
    volume, audit = Volume(instance), daemon.lab.audit()
    mark = volume.hold("user:list")
    cut_off = command(instance, ["user:list"])
    volume.await_mark(mark)

    (worker,) = daemon.workers("occ-exec-worker")
    daemon.signal(worker, signal.SIGSEGV)

    cut_off.await_end("Failed", "Interrupted")
    volume.mend()
    command(instance, ["status"]).await_end("Succeeded")
    assert len(audit.execs(cut_off.name)) == 1


@pytest.mark.parametrize("flaw", FRAMES)
@pytest.mark.sampled("a broken frame")
def test_fault_a_broken_frame_costs_one_attempt(daemon, daemon_world, flaw):
    rogue = Path(__file__).with_name("rogue_worker.py")
    daemon.replace_worker("pool-worker", f'mv "$SOUND" "$0"; exec python3 -I {rogue} {flaw}')
    limits = {"min": 1, "max": 1, "maxWaiting": 0, "deadline": "3s" if flaw == "stalled" else "5m"}
    daemon.start(workers={"pool-worker": limits})

    pool = daemon_world.pool(0).await_ready()

    assert daemon.log.lines(FRAMES[flaw])
    (line,) = daemon.log.lines("attempt")
    assert f"pool {pool.name}: attempt 1 failed" in line


@pytest.mark.sampled("a poisonous object")
def test_fault_objects_that_crash_their_workers_stall_no_other(daemon, daemon_world):
    programs = helm_that(daemon, "poison", "kill -SEGV $PPID; exit 1")
    daemon.start(programs=programs, workers={"helm-worker": 1})
    poisonous = [daemon_world.instance(daemon_world.name("poison"), replicas=0) for _ in range(4)]
    crashes = [time_of(daemon.await_line("signal 11", count)) for count in range(8, 13)]

    await_release(daemon_world.instance(replicas=0))

    # By now a worker that could not start would be respawned only every 5 s.
    assert min(later - earlier for earlier, later in pairwise(crashes)) < 5
    mend_helm(daemon)
    for each in poisonous:
        await_release(each)


@pytest.mark.sampled("a poisonous object")
def test_fault_an_object_that_hangs_its_helm_stalls_no_other(daemon, daemon_world):
    hang = 'sleep 1000 & echo $$ $! >"$0.pids"; wait'
    daemon.start(programs=helm_that(daemon, "poison", hang), workers={"helm-worker": 1})
    poisonous = daemon_world.instance(daemon_world.name("poison"), replicas=0)
    helm, child = map(int, eventually((daemon.folder / "fickle-helm.pids").read_text).split())

    await_release(daemon_world.instance(replicas=0))

    assert not has_ended(child)
    mend_helm(daemon)
    daemon.signal(helm)
    await_release(poisonous)
    assert has_ended(child)


def peak_mebibytes(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) >> 10


ENDLESS = {
    "output": "exec yes",
    "errors": "exec yes >&2",
    # As a program in Go does, such as helm.
    "ignoring-the-limit": "trap '' XFSZ; while :; do yes; sleep 1; done",
}


@pytest.mark.parametrize("way", ENDLESS)
@pytest.mark.sampled("endless output")
def test_fault_a_helm_that_prints_without_end_is_stopped(daemon, daemon_world, way):
    only_one = {"helm-worker": {"min": 1, "max": 1, "maxWaiting": 0}}
    daemon.start(programs=helm_that(daemon, "chatty", ENDLESS[way]), workers=only_one)
    (worker,) = daemon.workers("helm-worker")
    chatty = daemon_world.instance(daemon_world.name("chatty"), replicas=0)

    assert "printed more than" in chatty.await_failure("HelmFailed")

    await_release(daemon_world.instance(replicas=0))
    assert peak_mebibytes(worker) < 512
    mend_helm(daemon)
    await_release(chatty)


def test_fault_workers_without_free_descriptors_carry_on_afterwards(daemon, daemon_world):
    daemon.start(workers={each: {"min": 1, "max": 1, "maxWaiting": 0} for each in WORKERS})
    instance = daemon_world.instance().await_ready()
    instance.store_data()
    workers = [pid for each in WORKERS for pid in daemon.workers(each)]
    usual = resource.prlimit(workers[0], resource.RLIMIT_NOFILE)

    for pid in workers:
        resource.prlimit(pid, resource.RLIMIT_NOFILE, (4, usual[1]))
    instance.nudge().annotate("reconcile", "now")
    for pid, job in zip(workers, ("instance", "release", "configure"), strict=True):
        daemon.await_line(f"{job} {instance.key}: attempt")
        resource.prlimit(pid, resource.RLIMIT_NOFILE, usual)

    instance.await_ready().check_data()
    assert not any(map(has_ended, workers))
