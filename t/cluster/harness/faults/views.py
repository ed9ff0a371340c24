"""Ways to spoil the operator's view of the cluster for as long as a block lasts."""

import contextlib
import os
import random
import re
import signal
import time

from harness.lab import run
from harness.sampling import SEED
from harness.waiting import eventually

WATCH = r"[?]watch=true"
LOCKS = r"/namespaces/[^/]+/configmaps"
RECORDS = r"/v1/configmaps"
ACCOUNT = "/api/v1/namespaces/nextcloud-operator/serviceaccounts/nextcloud-operator"


def new_token(daemon):
    return daemon.lab.kube.request("POST", f"{ACCOUNT}/token", {})["status"]["token"]


def replace(path, text):
    """In one step, as the kubelet does it."""
    path.with_suffix(".new").write_text(text)
    path.with_suffix(".new").replace(path)


class View:
    """What a daemon sees through its proxy. `strikes` counts what a fault has really hit."""

    def __init__(self, daemon, rival, proxy):
        self.daemon, self.rival, self.proxy, self.lab = daemon, rival, proxy, daemon.lab
        self.dice, self.strikes = random.Random(SEED), 0

    @contextlib.contextmanager
    def rule(self, pattern, action):
        self.proxy.on(pattern, action)
        try:
            yield
        finally:
            self.proxy.rules.remove((pattern, action))

    def work(self):
        """The requests of its jobs."""
        return [each for each in self.proxy.seen() if not re.search(f"{WATCH}|/leases", str(each))]

    def let_it_act(self, longest=4, pause=0.7):
        """Keeps a fault up until the operator pauses. No assertion depends on these times."""
        deadline, count = time.monotonic() + longest, None
        while count != (count := len(self.work())) and time.monotonic() < deadline:
            time.sleep(pause)

    def let_it_act_on_old_objects(self):
        """A job pauses for 2 s, in the hope that the cache will show its last write."""
        self.let_it_act(longest=8, pause=2.5)

    @contextlib.contextmanager
    def until_under_way(self):
        """The block ends only when the operator is some requests into its reaction."""
        cue = len(self.work()) + self.dice.randrange(1, 8)
        yield
        eventually(lambda: len(self.work()) >= cue)

    @contextlib.contextmanager
    def behind(self, *resources):
        """The events of these watches arrive only after the block."""
        pattern, held = rf"({'|'.join(resources)}){WATCH}", []

        def hold(request):
            request.silent = True
            held.append(request)

        eventually(lambda: all(self.proxy.seen(each + WATCH) for each in resources))
        try:
            with self.rule(pattern, hold):
                for request in self.proxy.seen(pattern):
                    hold(request)
                yield held
        finally:
            self.strikes += len(held)
            for request in held:
                request.silent = False

    def half_of_the_watches(self):
        paths = sorted({each.path for each in self.proxy.seen(WATCH)})
        return self.dice.sample(paths, len(paths) // 2)

    @contextlib.contextmanager
    def now_and_then(self, action):
        """Spoils every fourth request or so, of whatever kind."""

        def strike(request):
            if self.dice.random() < 0.25:
                self.strikes += 1
                action(request)

        with self.rule("", strike):
            self.proxy.cut(WATCH)
            yield
            self.let_it_act()


@contextlib.contextmanager
def late_watches(view):
    with view.behind(*view.half_of_the_watches()):
        yield
        view.let_it_act_on_old_objects()


@contextlib.contextmanager
def hidden_events_then_410(view):
    with view.behind(*view.half_of_the_watches()) as held:
        yield
        view.let_it_act_on_old_objects()
        for path in {each.path for each in held}:
            view.proxy.once(path + WATCH, lambda each: each.answer(410, "too old"))
        for request in list(held):
            request.hang_up()


def answers_429(view):
    return view.now_and_then(lambda each: each.answer(429, headers="Retry-After: 1\r\n"))


def answers_500(view):
    """Half of the writes that get one have been carried out all the same."""

    def fail(request):
        if request.method != "GET" and view.dice.random() < 0.5:
            view.proxy.carry_out(request)
        request.answer(500)

    return view.now_and_then(fail)


@contextlib.contextmanager
def silent_connections(view):
    """Half of the watches never speak again, and a write is carried out and never answered."""

    def silence(request):
        view.strikes += 1
        request.silent = True

    for path in view.half_of_the_watches():
        silence(view.proxy.seen(path + WATCH)[-1])
    if not any(each.silent for each in view.work()):
        view.proxy.once("^PATCH .*/nextcloudinstances/[^/]*[?]", silence)
    yield


@contextlib.contextmanager
def api_server_restart(view):
    with view.until_under_way():
        yield
    view.lab.cluster("restart-api")
    view.strikes += 1


@contextlib.contextmanager
def rotated_token(view):
    """The old one stops working before the new one is there."""
    path = view.daemon.folder / "token"
    old = path.read_text()

    def refuse_old(request):
        if request.token == old:
            view.strikes += 1
            request.answer(401, "Unauthorized")

    with view.until_under_way():
        yield
    view.proxy.on("", refuse_old)
    view.proxy.cut(WATCH)
    replace(path, new_token(view.daemon))


@contextlib.contextmanager
def frozen_leader(view):
    """With its workers and their programs, as in a paused machine, while the standby works."""
    with view.until_under_way():
        yield
    pair = [view.daemon, view.rival]
    (leader,) = eventually(lambda: [each for each in pair if each.metrics()["leader"]])
    pair.remove(leader)
    losses = len(leader.log.lines("lost the lease"))

    def signal_all(number):
        for pid in run("pgrep", "--session", leader.process.pid).stdout.split():
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(pid), number)

    try:
        signal_all(signal.SIGSTOP)
        eventually(lambda: pair[0].metrics()["leader"])
        view.let_it_act()
    finally:
        signal_all(signal.SIGCONT)
    leader.await_line("lost the lease", losses + 1)
    view.strikes += 1
