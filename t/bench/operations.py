"""How long a failover and a reload take."""

import signal
import time

from harness.daemon import Daemon, free_port, time_of
from report import Samples, Target

LEADS = "this operator now leads"


def under(what, samples, seconds):
    return Target(what, samples, "", None, f"under {seconds} s", max(samples) < seconds)


def failover_and_reload(rig, sizes):
    (rig.folder / "standby").mkdir()
    leader, standby = rig.operator, Daemon(rig.lab, rig.folder / "standby")
    standby.port = free_port()
    standby.configure()
    leader.await_line(LEADS)

    reloads = Samples("s")
    for count in range(3, 3 + sizes.turns):
        started = time.monotonic()
        leader.reload(workers={"pool-worker": count})
        leader.await_workers("pool-worker", count)
        reloads.append(time.monotonic() - started)
    yield under("Reload: SIGHUP until a new worker count holds", reloads, 1)

    try:
        for number, limit in ((signal.SIGTERM, 2), (signal.SIGKILL, 20)):
            failovers = Samples("s")
            for _ in range(sizes.turns):
                standby.start()
                standby.await_line("standing by")
                started = time.time()
                leader.process.send_signal(number)
                failovers.append(time_of(standby.await_line(LEADS)) - started)
                leader.await_exit()
                leader, standby = standby, leader
            yield under(f"Failover after {number.name}", failovers, limit)
    finally:
        leader.stop()
