"""A handover and the refill after it, on the idle cluster and beside a namespace that is busy."""

import contextlib
import itertools
import json
import math
import time
from concurrent.futures import ThreadPoolExecutor

from baselines import NO_CRON
from client import Client
from handover import StockedPool
from harness.backups import Backups, await_idle
from harness.commands import command
from harness.waiting import TIMEOUT, eventually
from report import Figure, Samples, progress, within

POLL_SECONDS = 0.1
LEAP_SECONDS = 10 * 366 * 24 * 3600  # in which any schedule comes


class Neighbours:
    """One namespace's Nextclouds. Each load gives a function that says whether it still lasts."""

    def __init__(self, rig, sizes):
        self.rig, self.sizes, world = rig, sizes, rig.world
        template = {"profile": Backups(world).profile.name, "helm": {"values": NO_CRON}}
        pool, self.namespace = world.pool(0, template), world.new_namespace()
        self.claims = [world.claim(pool, namespace=self.namespace) for _ in range(sizes.neighbours)]
        for claim in self.claims:
            await_idle(claim.await_ready().instance())

    @contextlib.contextmanager
    def editing(self):
        """Each edit changes a setting, which takes an occ."""
        lasts = True

        def edit():
            client = Client(self.rig.lab.folder)
            for count, claim in enumerate(itertools.cycle(self.claims)):
                if not lasts:
                    return
                client.merge(claim.path, spec={"settings": {"apps": {"files": {"n": str(count)}}}})

        with ThreadPoolExecutor(1) as executor:
            editor = executor.submit(edit)
            try:
                eventually(lambda: self.claims[-1].status()["phase"] != "Ready")
                yield lambda: not editor.done()
            finally:
                lasts = False
            editor.result()
        for claim in self.claims:
            claim.await_ready()

    @contextlib.contextmanager
    def commanding(self):
        targets = itertools.islice(itertools.cycle(self.claims), self.sizes.commands)
        commands = [command(claim, ["user:list"]) for claim in targets]
        yield lambda: any("finishedAt" not in each.status() for each in reversed(commands))
        for each in commands:
            each.await_end("Succeeded")

    @contextlib.contextmanager
    def backing_up(self):
        """Sets back the time up to which each record says that its schedule has been answered."""
        due = [claim.instance() for claim in self.claims[: self.sizes.backups]]
        records, started = [each.part("ConfigMap", "record") for each in due], int(time.time())

        def ledger(record):
            return json.loads(record.get()["data"]["backups"])

        def any_is_due():
            return any(ledger(each)["scheduledAt"] < started for each in reversed(records))

        for record in records:
            earlier = {**ledger(record), "scheduledAt": started - LEAP_SECONDS}
            record.patch(data={"backups": json.dumps(earlier)})
        eventually(lambda: any(each.pods("backup") for each in due))
        yield any_is_due
        eventually(lambda: not any_is_due(), timeout=len(due) * TIMEOUT)
        for instance in due:
            await_idle(instance)
            assert instance.status()["backups"]["snapshots"]


class Timings:
    def __init__(self):
        self.handovers, self.refills = Samples("ms"), Samples("s")

    def take(self, stocked, still_counts=lambda: True):
        """Both times start with the claim. Gives whether they count."""
        started = time.monotonic()
        _, milliseconds = stocked.hand_over()
        while not any(each.status().get("phase") == "Ready" for each in stocked.pool.spares()):
            assert time.monotonic() < started + TIMEOUT, "the pool does not refill"
            time.sleep(POLL_SECONDS)
        seconds, counts = time.monotonic() - started, still_counts()
        if counts:
            self.handovers.append(milliseconds)
            self.refills.append(seconds)
        stocked.note_addresses()
        return counts

    def __str__(self):
        return f"handover {self.handovers}, refill {self.refills}"


def beside_a_busy_namespace(rig, sizes):
    neighbours, stocked, idle = Neighbours(rig, sizes), StockedPool(rig, 1), Timings()
    loads = {
        f"{sizes.neighbours} Nextclouds that are edited without pause": neighbours.editing,
        f"{sizes.commands} commands": neighbours.commanding,
        f"{min(sizes.backups, sizes.neighbours)} backups that are due": neighbours.backing_up,
    }
    busy, shares = {name: Timings() for name in loads}, {}

    Timings().take(stocked)  # it warms up the API server's paths
    for name, load in loads.items():
        for _ in range(math.ceil(sizes.handovers / len(loads))):
            rig.await_quiet(limit=5)
            idle.take(stocked)
        while (so_far := len(busy[name].refills)) < sizes.handovers:
            with load() as lasts, rig.cpu_shares() as shares[name]:
                while len(busy[name].refills) < sizes.handovers and busy[name].take(stocked, lasts):
                    pass
            assert len(busy[name].refills) > so_far, f"{name} ended before a refill; use more"
        progress(f"idle: {idle}; beside {name}: {busy[name]}")

    for name, timings in busy.items():
        yield within(f"A handover beside {name} (stand-in)", timings.handovers, idle.handovers, 3)
        yield within("The refill after it", timings.refills, idle.refills, 3)
        yield Figure(f"The machine in the last round beside {name}", shares[name]())
