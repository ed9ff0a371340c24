"""A large fleet without pods, seeded with copies of one tenant: at rest, and in a restart."""

import contextlib
import re
import time
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from fleet import idle_memory, memory_by_program
from harness.daemon import time_of
from harness.waiting import eventually
from harness.world import Claim
from report import Figure, Samples, Target, number, progress
from rig import Rig, cpu_between, cpu_seconds, read_proc, sampling
from seeding import Seeder

PATIENCE = 1800  # seconds
SCRAPE_SECONDS, PROBE_SECONDS = 30, 2  # as in the chart
REST_SECONDS = 2 * SCRAPE_SECONDS  # and two periods of timers.drift
TENANTS_JOBS = ("claim", "instance", "release", "configure", "backup", "health")


class Restart(NamedTuple):
    caches_full: float  # seconds
    all_looked_at: float
    cpu: float
    slowest_probe: float
    peak: float  # MiB
    helm_runs: int
    writes: int
    requests: int


class Rest(NamedTuple):
    millicores: float  # with the scrapes
    scrape: Samples
    page: float  # MB
    jobs: int
    memory: Samples


def jobs_ended(metrics: dict[str, float]) -> Counter:
    jobs: Counter = Counter()
    for series, count in metrics.items():
        if series.startswith("jobs_total{"):
            jobs[re.search(r'kind="([-\w]+)"', series)[1]] += int(count)
    return jobs


def probe(rig: Rig) -> float:
    """Asks as the kubelet would, and gives the seconds until the answer."""
    started = time.monotonic()
    with contextlib.suppress(ConnectionRefusedError):
        rig.operator.get("/healthz")
    return time.monotonic() - started


def start(rig: Rig) -> float:
    """Gives the seconds until the caches are full."""
    started = time.time()
    rig.operator.launch()
    ready = eventually(lambda: rig.operator.log.lines("the operator is ready"), timeout=PATIENCE)
    return time_of(ready[0]) - started


def has_looked_at_all(rig: Rig, size: int) -> bool:
    """A scrape is dear, so it is made only once the processes rest."""
    before = cpu_seconds(rig.processes())
    time.sleep(1)
    if cpu_between(before, cpu_seconds(rig.processes())) > 0.02:
        return False
    metrics = rig.operator.metrics()
    waiting = sum(value for series, value in metrics.items() if series.startswith("queue_depth"))
    jobs = jobs_ended(metrics)
    return not waiting and all(jobs[kind] >= size for kind in TENANTS_JOBS)


def restart(rig: Rig, size: int) -> Restart:
    runs, audit = rig.count_helm_runs(), rig.lab.audit()
    started = time.monotonic()
    with sampling(lambda: probe(rig), 0.2) as answers:
        caches_full = start(rig)
        with rig.memory_with_helm() as memory:
            eventually(lambda: has_looked_at_all(rig, size), timeout=PATIENCE)
    seconds = time.monotonic() - started
    status = read_proc(rig.operator.process.pid, "status")
    peak = max(int(re.search(r"VmHWM:\s+(\d+)", status)[1]) / 1024, *memory)
    cpu = sum(cpu_seconds(rig.processes()).values())
    counts = runs(), len(audit.writes()), len(audit.lines())
    return Restart(caches_full, seconds, cpu, max(answers), peak, *counts)


def rest(rig: Rig) -> Rest:
    jobs, scrapes = jobs_ended(rig.operator.metrics()).total(), Samples("ms")
    before, started = cpu_seconds(rig.processes()), time.monotonic()
    with sampling(lambda: probe(rig), PROBE_SECONDS):
        for _ in range(REST_SECONDS // SCRAPE_SECONDS):
            time.sleep(SCRAPE_SECONDS)
            unscraped = cpu_seconds(rig.processes())
            status, page = rig.operator.get("/metrics")
            assert status == 200, page
            scrapes.append(1000 * cpu_between(unscraped, cpu_seconds(rig.processes())))
    share = cpu_between(before, cpu_seconds(rig.processes())) / (time.monotonic() - started)
    memory = idle_memory(rig)
    jobs = jobs_ended(rig.operator.metrics()).total() - jobs
    return Rest(1000 * share, scrapes, len(page) / 1e6, jobs, memory)


def change(rig: Rig, tenant: Claim) -> float:
    """Shows that a copy is a tenant: it gets a new host and a second revision of its release."""
    host, started = rig.world.host(), time.monotonic()
    tenant.change(ingress={"host": host}, resources={"limits": {"memory": "700Mi"}})

    def has_changed() -> bool:
        """Its phase waits for a controller to look at the Deployment, and none runs."""
        status = tenant.status()
        assert status["url"].endswith(host) and status["helmRelease"]["version"] == 2, status
        return True

    eventually(has_changed, timeout=60)
    assert tenant.instance().container()["resources"]["limits"]["memory"] == "700Mi"
    return time.monotonic() - started


def figures(size: int, restarted: Restart, rested: Rest) -> Iterator[Figure | Target]:
    yield Target(
        f"Restart with {size:,} suspended tenants",
        f"{restarted.helm_runs} helm runs, {restarted.writes} writes",
        "",
        None,
        "none but the lease",
        restarted.helm_runs == restarted.writes == 0,
    )
    yield Figure(
        f"A restart among {size:,} tenants",
        f"caches full in {number(restarted.caches_full)} s, all looked at in "
        f"{number(restarted.all_looked_at)} s with {number(restarted.cpu)} s of CPU and "
        f"{restarted.requests:,} reads; peak {number(restarted.peak)} MiB; slowest probe "
        f"{number(restarted.slowest_probe)} s",
    )
    yield Figure(
        f"At rest among {size:,}",
        f"a scrape has {number(rested.page)} MB and takes {rested.scrape} of CPU",
    )


def against_a_tenth(rig: Rig, sizes: Namespace) -> Iterator[Figure | Target]:
    pool = rig.world.pool(0, {"profile": sizes.profile}).await_ready()
    seeder, results = Seeder(rig, pool), []
    small, large = max(sizes.copies // 10, 2), max(sizes.copies, 3)

    for size in (small, large):
        seeder.grow_to(size)
        progress(f"{size} tenants of {seeder.objects_each} objects")
        restarted = restart(rig, size)
        progress(restarted)
        rested = rest(rig)
        progress(rested)
        results.append(rested)
        yield from figures(size, restarted, rested)
        yield Figure(f"Memory among {size:,}, by program", memory_by_program(rig))
        seconds = change(rig, seeder.tenants[-1])
        yield Figure(f"A new host and release for one of {size:,}", f"{number(seconds)} s")
        rig.await_quiet(limit=5)
        rig.operator.stop()

    tenth, whole = results
    ratio = whole.memory.median / tenth.memory.median
    yield Target(
        f"Memory (PSS), idle, {large:,} suspended tenants against {small:,}",
        whole.memory,
        tenth.memory,
        ratio,
        "100 MiB, and no worse than linear",
        whole.memory.median <= 100 and ratio <= large / small,
    )
    yield Target(
        f"CPU at rest with scrapes, {large:,} suspended tenants against {small:,}",
        f"{number(whole.millicores)} millicores, {whole.jobs} jobs",
        f"{number(tenth.millicores)} millicores, {tenth.jobs} jobs",
        whole.millicores / tenth.millicores,
        "65 millicores, and no job",
        whole.millicores <= 65 and whole.jobs == tenth.jobs == 0,
    )
