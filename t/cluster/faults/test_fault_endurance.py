"""Memory and descriptors stay flat, however many jobs run."""

import contextlib
import functools
import itertools
import re
from collections import Counter
from pathlib import Path

import pytest

from harness.catalogue import Catalogue
from harness.commands import command
from harness.daemon import WORKERS
from harness.lab import CHECKOUT, run
from harness.sampling import EVERYTHING
from harness.waiting import eventually
from harness.worker_probes import ask_for_helm

JOBS, WARM_UP, POOLS = (100_000, 5_000, 100) if EVERYTHING else (1_000, 300, 20)
JOBS_A_ROUND = 10_000 if EVERYTHING else 350
SLACK = 2 << 20  # for each process; 21 bytes a job in the full run

# These two see nearly all jobs of the sample. The others run too few for their heaps to settle.
TIGHTER = {} if EVERYTHING else dict.fromkeys(("supervisor", "pool-worker"), 256 << 10)

# ASan would hold on to 256 MiB of what was freed, and to a stack trace for every allocation.
WITHOUT_QUARANTINE = "quarantine_size_mb=0:thread_local_quarantine_size_kb=0:malloc_context_size=0"


def jobs_of(daemon):
    jobs = Counter()
    for series, count in daemon.metrics().items():
        if series.startswith("jobs_total{"):
            jobs[re.search(r'kind="([-\w]+)"', series)[1]] += int(count)
    return jobs


def memory_of(pid):
    return int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) << 10


def descriptors_of(pid):
    """Each as its number and what it leads to."""
    found = set()
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            found.add((int(link.name), str(link.readlink())))
    return found


def describe(pid, descriptors):
    rows = map(str.split, Path(f"/proc/{pid}/net/tcp").read_text().splitlines()[1:])
    peers = {f"socket:[{row[9]}]": f" to port {int(row[2][-4:], 16)}" for row in rows}
    return [f"{number}: {target}{peers.get(target, '')}" for number, target in sorted(descriptors)]


def has_no_more_descriptors(name, pid, before):
    """By their count, because a connection may have been replaced."""
    now = descriptors_of(pid)
    assert len(now) <= len(before), (
        f"{name} has opened {describe(pid, now - before)} and closed {describe(pid, before - now)}"
    )
    return True


class Workload:
    """Pools that are looked at again and again, an application that is checked every second,
    and rounds of real work for every worker."""

    def __init__(self, daemon, world, catalogue):
        self.daemon, self.world, self.turns = daemon, world, itertools.count()
        self.claim = world.claim().await_ready()
        self.instance = self.claim.instance()
        self.app = catalogue.install(catalogue.define(), reconciliationInterval="1s").await_ready()
        self.profile = world.profile({})
        for _ in range(POOLS):
            world.pool(0, {"profile": self.profile.name})

    def do_real_work(self):
        order = command(self.instance, "status", ttlSecondsAfterFinished=1)
        passing = self.world.pool(0).await_ready()
        self.claim.nudge()
        passing.delete()
        self.app.patch(spec={"values": {"colour": str(next(self.turns))}})
        self.app.await_ready()
        eventually(lambda: order.get() is None)
        eventually(ask_for_helm(self.instance))
        self.claim.await_ready()

    def stir(self):
        """Wakes the pools' jobs and one in each kind of worker, which find nothing to do."""
        mark = {"annotations": {"turn": str(next(self.turns))}}
        self.instance.part("Deployment").patch(metadata=mark)
        self.profile.patch(metadata=mark)

    def run(self, jobs):
        start = jobs_of(self.daemon).total()
        for done in range(0, jobs, JOBS_A_ROUND):
            self.do_real_work()
            while jobs_of(self.daemon).total() < start + min(done + JOBS_A_ROUND, jobs):
                self.stir()

    def lasting_descriptors(self, pids):
        """Without those of a job or a request that is under way, which would hide a leak."""
        first = {name: descriptors_of(pid) for name, pid in pids.items()}
        start = jobs_of(self.daemon)

        def every_worker_has_moved_on():
            self.stir()
            jobs = jobs_of(self.daemon) - start
            # Two, because a job is counted before its worker has cleaned up.
            return all(jobs[kind] >= 2 for kind in ("instance", "release", "configure"))

        eventually(every_worker_has_moved_on)
        return {name: first[name] & descriptors_of(pid) for name, pid in pids.items()}


@pytest.fixture
def daemon_catalogue(daemon_world, tmp_path):
    catalogue = Catalogue(daemon_world.lab, daemon_world, tmp_path)
    with contextlib.closing(catalogue.repository):
        yield catalogue


def test_fault_memory_and_descriptors_stay_flat(daemon, daemon_world, daemon_catalogue, figure):
    if EVERYTHING:  # as people run it, with the C library's allocator
        daemon.program = Path(run(CHECKOUT / "contrib/build").stdout.strip()) / daemon.program.name
    daemon.environment["ASAN_OPTIONS"] += f":{WITHOUT_QUARANTINE}"
    alone = {name: {"min": 1, "max": 1, "maxWaiting": 0} for name in WORKERS}
    daemon.start(timers={"drift": "100ms"}, workers=alone, log={"level": "info"})
    audit = daemon.lab.audit()
    workload = Workload(daemon, daemon_world, daemon_catalogue)
    workload.run(WARM_UP)
    # The lab has no HTTPRoutes, so the supervisor asks for them every ten seconds, and keeps a
    # connection for that. It may have none until the first time: libcurl closes idle ones when
    # many lists end at once.
    eventually(lambda: audit.requests("/httproutes?watch=") and audit.requests("/gateways?watch="))
    pids = {"supervisor": daemon.process.pid}
    pids |= {name: daemon.await_workers(name, 1).pop() for name in WORKERS}
    descriptors = workload.lasting_descriptors(pids)
    memory = {name: memory_of(pid) for name, pid in pids.items()}
    jobs_before = jobs_of(daemon)

    workload.run(JOBS)

    jobs = jobs_of(daemon) - jobs_before
    figure(f"endurance: {jobs.total()} jobs: {dict(sorted(jobs.items()))}")
    assert {"pool", "claim", "instance", "release", "configure", "command", "application"} <= set(
        jobs
    )
    for name, pid in pids.items():
        grown = memory_of(pid) - memory[name]
        figure(f"endurance: {name} had {memory[name] >> 10} KiB, and grew by {grown >> 10} KiB")
        assert grown < TIGHTER.get(name, SLACK), name
        # A job or a request that is under way holds a few.
        eventually(functools.partial(has_no_more_descriptors, name, pid, descriptors[name]))
