"""Cheap ways to give each kind of worker something to do, and to see it done."""

from harness.daemon import WORKERS
from harness.waiting import eventually
from harness.world import World

DIGEST = "k8s.bnerd.com/digest"
HELM_INSTALLING = "^POST .*/deployments"


def await_release(instance):
    """Returns status.helmRelease, once that is of the present spec."""

    def released():
        found = instance.get()
        status = found.get("status", {})
        assert status.get("observedGeneration") == found["metadata"]["generation"], status
        assert status.get("achieved", {}).get("release") == status["desired"]["release"], status
        return status["helmRelease"]

    return eventually(released)


def revisions(instance):
    """Helm's own record: the state of each revision, oldest first."""
    found = instance.kube.list("Secret", instance.namespace, f"owner=helm,name={instance.name}")
    labels = [secret["metadata"]["labels"] for secret in found]
    return [each["status"] for each in sorted(labels, key=lambda each: int(each["version"]))]


def await_drift_tick(pool, *daemons):
    """No route follows a pool's labels, so only a tick runs its job after a change to them."""

    def runs():
        return sum(len(each.log.lines(f"pool {pool.name}: done")) for each in daemons)

    before = runs()
    pool.patch(metadata={"labels": {"tick": World.name("tick")}})
    eventually(lambda: runs() > before)


def ask_for_helm(instance):
    """Spoils the Deployment's mark, which an upgrade mends without restarting a pod."""
    version = instance.status()["helmRelease"]["version"]
    instance.part("Deployment").patch(metadata={"annotations": {DIGEST: "spoilt"}})
    return lambda: instance.status()["helmRelease"]["version"] > version


def ask_for_exec(instance):
    host = f"{World.name('cloud')}.example.com"
    instance.patch(spec={"ingress": {"host": host}})
    return host


def use_every_worker(instance):
    """Takes a watch, a write, a helm and an exec to succeed."""
    eventually(ask_for_helm(instance))
    host = ask_for_exec(instance)
    instance.await_ready()
    assert instance.http("GET", "/status.php", host)[0] == 200


def start_installing(daemon, proxy, daemon_world, **config):
    """Returns an instance whose helm hangs, what holds it, and the supervisor's descendants."""
    install = proxy.hold(HELM_INSTALLING)
    daemon.start(**config)
    instance = daemon_world.instance(replicas=0)
    install.await_requests()
    (helm,) = daemon.helms()
    return instance, install, {helm}.union(*map(daemon.workers, WORKERS))
