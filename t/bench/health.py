"""On a real Nextcloud: what one health check costs, and what 10,000 tenants need for theirs."""

import os
import time

from baselines import NO_CRON
from harness.waiting import eventually
from report import Figure, number, progress
from rig import cpu_between, cpu_seconds, read_proc

PERIOD, CHECKS = 2, 12
TENANTS, USUAL_PERIOD, CHECKS_PER_COUNT = 10000, 300, 3
NEVER = "1000d"


def read_meters(rig):
    """The health job's runs and their seconds, and the CPU seconds of the machine and of ours."""
    metrics = rig.operator.metrics()
    runs, seconds = (
        metrics[f'job_duration_seconds_{part}{{kind="health"}}'] for part in ("count", "sum")
    )
    ticks = [int(each) for each in read_proc("", "stat").split()[1:8]]
    machine = (sum(ticks) - ticks[3] - ticks[4]) / os.sysconf("SC_CLK_TCK")
    return runs, seconds, machine, cpu_seconds(rig.processes())


def observe(rig, **timers):
    """How much each meter moves in as many periods as there are to be checks."""
    rig.operator.reload(log={"level": "info"}, timers=timers)
    time.sleep(2 * PERIOD)
    before = read_meters(rig)
    time.sleep(CHECKS * PERIOD)
    after = read_meters(rig)
    return *(after[i] - before[i] for i in range(3)), cpu_between(before[3], after[3])


def cost_of_a_check(rig, _arguments):
    instance = rig.world.instance(
        profile="production",
        database={"managed": True},
        redis={"enabled": True},
        apps={"custom": {"files_external": {}}},
        helm={"values": NO_CRON},
    ).await_ready()
    eventually(lambda: instance.http("GET", "/index.php/login")[0] == 200)
    _, _, idle_machine, idle_operator = observe(rig, health=NEVER, maintenance=NEVER)

    walls = []
    for what, maintenance in (("check", NEVER), ("check that counts and lists", f"{PERIOD}s")):
        progress(what)
        runs, seconds, machine, operator = observe(
            rig, health=f"{PERIOD}s", maintenance=maintenance
        )
        assert abs(runs - CHECKS) <= 1, f"{runs} runs in {CHECKS} periods"
        assert instance.status()["phase"] == "Ready"
        ours = (operator - idle_operator) / runs
        walls.append(seconds / runs)
        yield Figure(
            f"One health {what}, the mean of {runs:.0f}",
            f"{number(1000 * walls[-1])} ms; CPU: {number(1000 * ours)} ms in the operator, "
            f"{number(1000 * ((machine - idle_machine) / runs - ours))} ms in pods and Kubernetes",
        )
    assert instance.status()["usage"]["users"] == 1

    usual = (walls[0] * (CHECKS_PER_COUNT - 1) + walls[1]) / CHECKS_PER_COUNT
    yield Figure(
        f"occ workers that the checks of {TENANTS:,} tenants keep busy (extrapolated)",
        number(TENANTS * usual / USUAL_PERIOD),
    )
