"""A fleet of suspended tenants and applications: real objects and real releases, and no pods."""

import time
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from applications import WebChart
from client import Client, await_all
from harness.daemon import WORKERS, time_of
from harness.waiting import eventually
from report import Figure, Samples, Target, number, progress, within
from rig import cpu_between, cpu_seconds, mebibytes, read_proc

CHANGES = 40
GLANCES = 5  # at the idle memory, a second apart
DRIFT_SECONDS = 30  # the default of timers.drift
IDLE_WORKERS = 4  # the defaults of workers.*.min


def is_suspended(claim):
    status = claim.get("status", {})
    assert status.get("phase") != "Failed", status
    return status.get("phase") == "Suspended" and (
        status["observedGeneration"] == claim["metadata"]["generation"]
    )


class Start(NamedTuple):
    seconds: float  # until the caches are full
    memory: float  # the supervisor's PSS afterwards


class Fleet:
    def __init__(self, rig):
        self.rig, self.tenants, self.web_chart = rig, [], WebChart(rig)
        self.pool = rig.world.pool(0).await_ready()
        self.starts = []

    def grow_to(self, size):
        """Gives the seconds that the new tenants took."""
        world, count = self.rig.world, size - len(self.tenants)
        with self.rig.kube.watch("Nextcloud", world.namespace) as states:
            started = time.monotonic()
            added = [
                world.claim(
                    self.pool, f"t{number}", replicas=0, ingress={"host": f"t{number}.test"}
                )
                for number in range(len(self.tenants), size)
            ]
            await_all(states, [each.name for each in added], is_suspended)
        seconds = time.monotonic() - started
        self.tenants += added
        progress(f"{size} tenants; {count} took {seconds:.0f} s")
        progress(f"{size} applications; {count} took {self.web_chart.install(count):.0f} s")
        self.rig.await_quiet(limit=15)
        return seconds

    def cpu_of_changes(self):
        """Of a new host for one tenant, less what the operator uses in as long a rest."""
        rig, samples = self.rig, Samples("ms")
        with rig.kube.watch("Nextcloud", rig.world.namespace) as states:
            for turn in range(CHANGES):
                tenant, host = self.tenants[turn * len(self.tenants) // CHANGES], rig.world.host()

                def has_moved(claim, host=host):
                    return is_suspended(claim) and claim["status"]["url"].endswith(host)

                before, started = cpu_seconds(rig.processes()), time.monotonic()
                tenant.change(ingress={"host": host})
                await_all(states, [tenant.name], has_moved)
                time.sleep(0.7)  # for the jobs that its last writes wake, the pool's too
                after = cpu_seconds(rig.processes())
                time.sleep(time.monotonic() - started)
                at_rest = cpu_between(after, cpu_seconds(rig.processes()))
                samples.append(1000 * (cpu_between(before, after) - at_rest))
        return samples

    def supervisor_memory(self):
        return mebibytes([self.rig.operator.process.pid])

    def restart(self):
        operator = self.rig.operator
        operator.stop()
        started = time.time()
        operator.launch()
        seconds = time_of(operator.await_line("the operator is ready")) - started
        await_jobs(self.rig)
        self.starts.append(Start(seconds, self.supervisor_memory()))
        return self.starts[-1]


def await_jobs(rig):
    def rests():
        before = cpu_seconds(rig.processes())
        time.sleep(0.5)
        return cpu_between(before, cpu_seconds(rig.processes())) < 0.05

    eventually(rests)


def idle_memory(rig):
    """Once the workers that a burst has brought are dismissed."""
    eventually(lambda: len(rig.processes()) == 1 + IDLE_WORKERS, timeout=300)
    await_jobs(rig)
    samples = Samples("MiB")
    for _ in range(GLANCES):
        samples.append(mebibytes(rig.processes()))
        time.sleep(1)
    return samples


def add_strangers(rig, count):
    namespace = rig.world.new_namespace()
    labels, data = {"app": "stranger"}, {"key": "x" * 1024}
    pod = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "a", "image": "a"}]}}
    deployment = {"replicas": 0, "paused": True, "selector": {"matchLabels": labels}}
    kinds = {
        "Secret": {"stringData": data},
        "ConfigMap": {"data": data},
        "Deployment": {"spec": {**deployment, "template": pod}},
    }

    def add(kind):
        kube = Client(rig.lab.folder)
        for serial in range(count):
            kube.create(kind, f"s{serial}", namespace, **kinds[kind])

    with ThreadPoolExecutor(len(kinds)) as threads:
        list(threads.map(add, kinds))
    progress(f"{count} strangers of each kind")


def memory_by_program(rig):
    by_name = {}
    for pid in rig.processes():
        name = read_proc(pid, "comm").strip()
        by_name.setdefault(name if name in WORKERS else "supervisor", []).append(pid)
    return ", ".join(
        f"{len(pids)} {name} {number(mebibytes(pids))} MiB" for name, pids in by_name.items()
    )


def restarts(rig, fleet, turns, size):
    rig.operator.stop()
    runs, audit = rig.count_helm_runs(), rig.lab.audit()
    rig.operator.start()
    seconds = Samples("s", [fleet.restart().seconds for _ in range(turns)])
    time.sleep(DRIFT_SECONDS)

    helms, execs = runs(), len(audit.execs())
    writes = sum("/leases" not in each["requestURI"] for each in audit.writes())
    yield Target(
        f"Restart with {size:,} tenants and {size:,} applications (no pods)",
        f"{helms} helm runs, {writes} writes, {execs} execs; caches full in {seconds}",
        "",
        None,
        "none but the lease; 3 s",
        helms == writes == execs == 0 and seconds.median <= 3,
    )


def among_strangers(rig, fleet, count, turns):
    everyone = idle_memory(rig)
    supervisor = Samples("MiB", [each.memory for each in fleet.starts[-turns:]])
    add_strangers(rig, count)
    what = f"Memory with {count:,} each of others' Secrets, ConfigMaps and Deployments (no pods)"
    yield within(what, idle_memory(rig), everyone, 1.1)
    what = "The same for the supervisor alone, restarted among them"
    yield within(
        what, Samples("MiB", [fleet.restart().memory for _ in range(turns)]), supervisor, 1.1
    )


def at_two_sizes(rig, sizes):
    fleet, large, small = Fleet(rig), sizes.tenants, max(sizes.tenants // 10, 1)

    with rig.memory_with_helm() as busy:
        seconds = fleet.grow_to(small)
    cpu_small = fleet.cpu_of_changes()
    with rig.memory_with_helm() as busier:
        seconds += fleet.grow_to(large)
    what = f"CPU for one change, at {large:,} tenants against {small:,} (no pods)"
    yield within(what, fleet.cpu_of_changes(), cpu_small, 1.5)

    at_rest = idle_memory(rig)
    idle = at_rest.median
    what = f"Memory (PSS), idle, {large:,} tenants and {large:,} applications (no pods)"
    yield Target(what, at_rest, "", None, "36 MiB", idle <= 36)
    yield Figure("That memory by program", memory_by_program(rig))
    peak = max(busy + busier, default=idle)
    yield Figure("Peak memory with helm, while that fleet is made", f"{number(peak)} MiB")
    yield Figure(f"Making {large:,} tenants (no pods)", f"{number(seconds)} s")

    yield from restarts(rig, fleet, sizes.turns, large)
    yield from among_strangers(rig, fleet, sizes.strangers, sizes.turns)
