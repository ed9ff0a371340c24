"""On a real Nextcloud: from a tenant's order until its own admin's first WebDAV answer."""

import base64
import contextlib
import json
import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from baselines import NO_CRON
from client import Client, dav_answers, host_answers
from harness.releases import RELEASES
from harness.waiting import eventually
from report import Figure, Samples, number, progress, within

APPS = ("admin_audit", "files_external", "twofactor_nextcloud_notification")
SETTINGS = {"core": {"shareapi_default_expire_date": "yes"}, "files": {"default_view": "personal"}}
BRANDING = {"name": "Bäckerei Müller", "slogan": "Fresh every day", "primaryColor": "#aa5500"}
GROUPS = [{"id": "staff", "displayName": "Staff"}, {"id": "board", "displayName": "The board"}]
SVG = b'<svg xmlns="http://www.w3.org/2000/svg" width="64" height="64"><circle r="60"/></svg>'
LOGO = base64.b64encode(SVG).decode()
BY_HAND = (Path(__file__).parent / "handover_by_hand.php").read_text()

NO_OPCACHE = ["php", "-d", "opcache.enable_cli=0"]
FILE_CACHE = ["php", "-d", "opcache.enable_cli=1", "-d", "opcache.file_cache_only=1"]
FILE_CACHE += ["-d", "opcache.jit=disable", "-d", "opcache.file_cache=/tmp/operator-opcache"]


class Order:
    """A claim's spec, with the Secret and the ConfigMap that it names already made."""

    def __init__(self, world, size):
        self.host, self.login = world.host(), None
        self.spec = {"ingress": {"host": self.host}}
        if size == "a host":
            return
        self.login = {
            "username": "ada",
            "password": secrets.token_hex(12),
            "email": "a@example.com",
        }
        self.spec["admin"] = {"credentialsSecret": world.secret(self.login).name}
        self.spec["apps"] = {"custom": {app: {} for app in APPS}}
        self.spec["settings"] = {"apps": SETTINGS}
        if size == "everything":
            logo = world.kube.create(
                "ConfigMap", world.name("logo"), world.namespace, binaryData={"logo.svg": LOGO}
            )
            self.spec["ingress"]["aliases"] = [world.host(), world.host()]
            self.spec["theming"] = BRANDING | {"logo": {"configMap": logo.name, "key": "logo.svg"}}
            self.spec |= {"groups": GROUPS, "quota": {"perUser": "5Gi"}}

    def check_served(self, address):
        """At the first try, since Ready must be true."""
        if self.login:
            assert dav_answers(address, self.host, self.login)
        else:
            assert host_answers(address, self.host)


class Shop:
    """A pool of the production profile. It is filled again before each measurement."""

    def __init__(self, rig, spares):
        self.rig, self.spares = rig, spares
        template = {"profile": "production", "helm": {"values": NO_CRON}}
        self.pool = rig.world.pool(0, template)

    def await_full(self):
        # Two at a time, since an install keeps a core busy.
        while (count := len(ready := self.ready_spares())) < self.spares:
            self.pool.change(replicas=min(count + 2, self.spares))
            eventually(lambda count=count: len(self.ready_spares()) > count)
        self.addresses = {
            spare.name: spare.part("Service").get()["spec"]["clusterIP"] for spare in ready
        }
        for address in self.addresses.values():
            eventually(lambda address=address: host_answers(address, "localhost"))
        self.rig.await_quiet(limit=10)
        return ready

    def ready_spares(self):
        return [each for each in self.pool.spares() if each.status().get("phase") == "Ready"]

    def sell(self, order, kube=None):
        """Gives the instance's name, the seconds until Ready, and those until the answer."""
        kube, namespace = kube or self.rig.kube, self.rig.world.namespace
        name, spec = self.rig.world.name("cloud"), {"poolSelector": self.pool.selector}
        with kube.watch("Nextcloud", namespace) as states:
            started = time.monotonic()
            kube.create("Nextcloud", name, namespace, spec=spec | order.spec)
            instance = next(
                state["status"]["instanceRef"]["name"]
                for state in states
                if state["metadata"]["name"] == name
                and state.get("status", {}).get("phase") == "Ready"
            )
            ready = time.monotonic() - started
            order.check_served(self.addresses[instance])
            return instance, ready, time.monotonic() - started

    def sell_one(self, size):
        self.await_full()
        audit = self.rig.lab.audit()
        instance, _, seconds = self.sell(Order(self.rig.world, size))
        execs = len(audit.execs(instance))
        progress(f"{size}: {seconds:.2f} s, {execs} execs")
        return seconds, execs

    def clear(self):
        """Idle tenants answer probes, which would weigh on later measurements."""
        for claim in self.rig.kube.list("Nextcloud", self.rig.world.namespace):
            self.rig.kube.at(
                "Nextcloud", *(claim["metadata"][k] for k in ("name", "namespace"))
            ).delete()
        eventually(lambda: not self.pool.instances("true"))


def pod_of(rig, instance):
    return rig.kube.at("Pod", instance.pods()[0]["metadata"]["name"], instance.namespace)


def time_occ_status(rig, spare):
    """Inside the pod, so that the exec's own time does not widen the target."""
    code = "$t = hrtime(true); exec($argv[1], $o, $c); echo $c ? '' : (hrtime(true) - $t) / 1e9;"
    line = " ".join([*NO_OPCACHE, "/var/www/html/occ", "status"])
    return float(spare.exec("php", "-r", code, line).stdout)


def hand_over_by_hand(rig, shop):
    """On a spare, whose file cache is as warm as the operator finds it."""
    spare, order = shop.await_full()[0], Order(rig.world, "everything")
    steps = {"login": order.login, "apps": APPS, "settings": SETTINGS, "groups": GROUPS}
    steps |= {"hosts": [order.host, *order.spec["ingress"]["aliases"]], "logo": LOGO} | BRANDING
    steps["generated"] = spare.login()["username"]
    pod, connection = pod_of(rig, spare), rig.kube.connect()
    started = time.monotonic()
    rig.kube.execute(connection, pod, [*FILE_CACHE, "-r", BY_HAND], json.dumps(steps))
    order.check_served(shop.addresses[spare.name])
    seconds = time.monotonic() - started
    progress(f"by hand: {seconds:.2f} s")
    spare.delete()
    eventually(lambda: spare.get() is None)
    return seconds


@contextlib.contextmanager
def first_release(rig):
    """Its programs are not optimised, which costs it a few milliseconds."""
    ours = rig.operator.program
    rig.operator.stop()
    rig.operator.program = RELEASES[0].unpack().build() / ours.name
    rig.operator.start()
    yield
    rig.world.clear()
    rig.operator.stop()
    rig.operator.program = ours
    rig.operator.start()
    rig.world.namespace = rig.world.new_namespace()


def against_baselines(rig, sizes):
    before, status, by_hand = Samples("s"), Samples("s"), Samples("s")
    ours = {size: Samples("s") for size in ("a host", "an admin and apps", "everything")}
    execs = Samples("")

    with first_release(rig):
        shop = Shop(rig, 1)
        for _ in range(sizes.turns):
            before.append(shop.sell_one("a host")[0])
            shop.clear()

    shop = Shop(rig, 1)
    for _ in range(sizes.turns):
        (spare,) = shop.await_full()
        status += [time_occ_status(rig, spare) for _ in range(3)]
        for size, samples in ours.items():
            seconds, count = shop.sell_one(size)
            samples.append(seconds)
            execs.append(count)
            shop.clear()
        by_hand.append(hand_over_by_hand(rig, shop))

    yield within(
        "With an admin, three apps and settings, against one `occ status`",
        ours["an admin and apps"],
        status,
        6,
    )
    yield within(
        "Also with aliases, branding, groups and quota, against the same by hand",
        ours["everything"],
        by_hand,
        1.3,
    )
    yield within(f"With only a host, against release {RELEASES[0].name}", ours["a host"], before, 1)
    yield Figure("Execs of one handover", execs)


def many_at_once(rig, sizes):
    shop, count = Shop(rig, sizes.claims), sizes.claims
    alone, _ = shop.sell_one("an admin and apps")
    orders = [Order(rig.world, "an admin and apps") for _ in range(count)]
    shop.await_full()
    clients = [Client(rig.lab.folder) for _ in orders]

    with rig.cpu_shares() as shares, ThreadPoolExecutor(count) as threads:
        sold = list(threads.map(shop.sell, orders, clients))

    seconds = Samples("s", (each[2] for each in sold))
    yield Figure(
        f"{count} claims at once, with an admin, three apps and settings",
        f"p50 {number(seconds.median)} s, p95 {number(seconds.p95)} s; one alone {number(alone)} s",
    )
    yield Figure("CPU meanwhile", shares())
