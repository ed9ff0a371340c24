"""From a new Nextcloud until it is Ready and its host answers."""

import time

from applications import WebChart, is_ready
from baselines import NO_CRON, Floor, WarmRelease, await_host
from client import await_all
from harness.catalogue import waiting
from harness.waiting import eventually
from report import Figure, Samples, Target, faster, number, progress, within

SECONDS_BETWEEN_TENANTS = 0.5  # under load, where the pool cannot be waited for


class StockedPool:
    """A pool, and tenants who come to it."""

    def __init__(self, rig, spares):
        self.rig, self.spares = rig, spares
        self.pool = rig.world.pool(spares, {"helm": {"values": NO_CRON}})
        self.await_full()

    def await_full(self):
        self.note_addresses()
        self.rig.await_quiet(limit=5)

    def note_addresses(self):
        self.pool.await_spares(self.spares)
        self.addresses = {}
        for spare in self.pool.spares():
            address = spare.await_ready().part("Service").get()["spec"]["clusterIP"]
            await_host(address, "localhost")
            self.addresses[spare.name] = address

    def hand_over(self):
        """Gives the claim and the milliseconds."""
        world, host = self.rig.world, self.rig.world.host()
        with self.rig.kube.watch("Nextcloud", world.namespace) as states:
            started = time.monotonic()
            claim = world.claim(self.pool, ingress={"host": host})
            ready = next(
                state["status"]
                for state in states
                if state["metadata"]["name"] == claim.name
                and state.get("status", {}).get("phase") == "Ready"
            )
            await_host(self.addresses[ready["instanceRef"]["name"]], host)
            return claim, 1000 * (time.monotonic() - started)


def against_baselines(rig, sizes):
    stocked = StockedPool(rig, 2)
    spare = stocked.pool.spares()[0]
    floor, release = Floor(rig, spare), WarmRelease(rig, spare)
    ours, bare, by_helm = Samples("ms"), Samples("ms"), Samples("ms")
    requests, writes, execs = Samples(""), Samples(""), Samples("")

    for _ in range(1 + sizes.handovers):
        stocked.await_full()
        audit = rig.lab.audit()
        claim, milliseconds = stocked.hand_over()
        ours.append(milliseconds)
        stocked.await_full()
        sent = audit.of_handover(claim)
        requests.append(len(sent))
        writes.append(sum(each["verb"] not in ("get", "list") for each in sent))
        execs.append(len(audit.execs(claim.instance().name)))
        bare.append(1000 * floor.hand_over(claim, rig.world.host()))
        rig.await_quiet(limit=5)
        by_helm.append(1000 * release.rehost(rig.world.host()))
        progress(f"operator {ours[-1]:.0f} ms, floor {bare[-1]:.0f} ms, helm {by_helm[-1]:.0f} ms")
    for samples in (ours, bare, by_helm):
        del samples[0]  # it has warmed up the API server's paths, for all sides

    yield faster("Handover, against `helm upgrade` (stand-in)", ours, by_helm, 10)
    yield within("Handover, against the floor (stand-in)", ours, bare, 2)
    yield Figure("API requests of one handover (stand-in)", requests)
    yield Figure("Writes among them", writes)
    yield Figure("Execs among them, each of which starts PHP once", execs)


def hang(rig, web_chart, count):
    """Each waits for a load balancer, which the lab does not have."""
    values, namespace = {"service": {"type": "LoadBalancer"}}, rig.world.new_namespace()
    hanging = web_chart.order(namespace, count, values, deployOptions=waiting("30m"))
    eventually(lambda: len(rig.kube.list("Service", namespace)) == count)
    return hanging


def hand_over_amid_installs(rig, stocked, web_chart, sizes):
    """Only handovers that end before the installs do are counted."""
    hanging = hang(rig, web_chart, max(sizes.applications // 10, 1))
    namespace, samples = rig.world.new_namespace(), []
    with rig.kube.watch("ApplicationInstallation", namespace) as states:
        installing = web_chart.order(namespace, sizes.applications)
        for _ in range(sizes.handovers):
            _, milliseconds = stocked.hand_over()
            if is_ready(installing[-1].get()):
                break
            samples.append(milliseconds)
            time.sleep(SECONDS_BETWEEN_TENANTS)
        await_all(states, [each.name for each in installing], is_ready)
    for each in hanging:
        assert not is_ready(each.get())
        each.delete()
    eventually(lambda: not any(each.get() for each in hanging))
    return samples


def under_load(rig, sizes):
    stocked, web_chart = StockedPool(rig, sizes.handovers), WebChart(rig)
    idle, loaded = Samples("ms"), Samples("ms")

    for _ in range(max(sizes.turns - 1, 1)):
        for _ in range(sizes.handovers):
            stocked.await_full()
            idle.append(stocked.hand_over()[1])
        stocked.await_full()
        loaded += hand_over_amid_installs(rig, stocked, web_chart, sizes)
        assert loaded, "the installs ended before any handover; use more --applications"
        progress(f"idle {idle}, under load {loaded}")

    ratio = loaded.p95 / idle.p95
    yield Target(
        f"Handover while {sizes.applications} applications install and "
        f"{max(sizes.applications // 10, 1)} hang, against an idle one (stand-in)",
        f"p95 {number(loaded.p95)} ms; {loaded}",
        f"p95 {number(idle.p95)} ms; {idle}",
        ratio,
        "p95 within 3 times",
        ratio <= 3,
    )
