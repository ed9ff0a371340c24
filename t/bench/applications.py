"""Many installations of the chart that `helm create` makes, against helm under xargs."""

import time

from client import await_all
from harness.lab import run
from report import Figure, Samples, faster, progress

REPOSITORY = "http://127.0.0.1:8879"
PARALLELISMS = (1, 2, 3, 4, 8)

# What the operator does to make helm cheaper.
SHORTCUTS = ["install", "--disable-openapi-validation"]
HELM_4_SHORTCUTS = ["--server-side=false"]
SHORTCUT_VARIABLES = {"GOGC": "400", "GOMAXPROCS": "1"}


def is_ready(installation):
    ready = installation.get("status", {}).get("conditions", {}).get("Ready", {})
    assert ready.get("status") != "False", ready
    return ready.get("status") == "True"


class WebChart:
    """The chart in the lab's repository and in the operator's cache, and its definition."""

    def __init__(self, rig):
        self.rig, charts = rig, rig.lab.folder / "charts"
        rig.helm("create", rig.folder / "web")
        rig.helm("package", rig.folder / "web", "--destination", charts, "--version", "1.0.0")
        rig.helm("repo", "index", charts)
        self.archive = charts / "web-1.0.0.tgz"
        source = {"helm": {"url": REPOSITORY, "chartName": "web", "chartVersion": "1.0.0"}}
        versions = [{"version": "1", "template": {"source": source}}]
        spec = {"description": "", "method": "helm", "versions": versions}
        rig.kube.create("ApplicationDefinition", "web", spec=spec)
        self.install(1)

    def order(self, namespace, count, values=None, **spec):
        spec["applicationRef"] = {"name": "web", "version": "1"}
        spec["values"] = {"replicaCount": 0, **(values or {})}
        return [
            self.rig.kube.create("ApplicationInstallation", f"a{number}", namespace, spec=spec)
            for number in range(count)
        ]

    def install(self, count):
        """The seconds from the first request until the last is Ready."""
        namespace = self.rig.world.new_namespace()
        with self.rig.kube.watch("ApplicationInstallation", namespace) as states:
            started = time.monotonic()
            await_all(states, [each.name for each in self.order(namespace, count)], is_ready)
            return time.monotonic() - started

    def install_by_hand(self, count, parallel, shortcuts=False):
        rig, namespace = self.rig, self.rig.world.new_namespace()
        short = SHORTCUTS + ([] if rig.helm_path.endswith("helm3") else HELM_4_SHORTCUTS)
        helm = [rig.helm_path, *(short if shortcuts else ["upgrade", "--install"])]
        helm += ["{}", self.archive, "--namespace", namespace, "--set", "replicaCount=0"]
        names = "".join(f"a{number}\n" for number in range(count))
        variables = rig.environment | (SHORTCUT_VARIABLES if shortcuts else {})
        started = time.monotonic()
        run("xargs", "-P", parallel, "-I", "{}", *helm, input=names, env=variables)
        return time.monotonic() - started


def best_parallelism(web_chart, count):
    web_chart.install_by_hand(1, 1)  # fills helm's caches
    seconds = {}
    for parallel in PARALLELISMS:
        web_chart.rig.await_quiet()
        seconds[parallel] = web_chart.install_by_hand(count, parallel)
        progress(f"helm at -P {parallel}: {count / seconds[parallel]:.1f} releases a second")
    return min(seconds, key=seconds.get)


def against_helm(rig, sizes):
    web_chart, count = WebChart(rig), sizes.applications
    parallel = best_parallelism(web_chart, min(count, 50))
    ours, plain = Samples("s"), Samples("s")
    sides = [
        (ours, lambda: web_chart.install(count)),
        (plain, lambda: web_chart.install_by_hand(count, parallel)),
    ]
    audit = rig.lab.audit()
    for _ in range(sizes.turns):
        sides.reverse()  # the cluster grows all the while, so neither is always first
        for samples, install in sides:
            rig.await_quiet()
            samples.append(install())
        progress(f"operator {ours[-1]:.1f} s, helm {plain[-1]:.1f} s")
    rig.await_quiet()
    tuned = Samples("s", [web_chart.install_by_hand(count, parallel, shortcuts=True)])

    what = f"{count} applications, against helm under `xargs -P {parallel}` (no pods)"
    yield faster(what, ours, plain, 1.5)
    yield Figure("That helm loop with the operator's verb, flags and variables", tuned)
    requests = [each for each in audit.requests() if "/leases/" not in each["requestURI"]]
    by_helm = sum("impersonatedUser" in each for each in requests) / (count * sizes.turns)
    own = len(requests) / (count * sizes.turns) - by_helm
    yield Figure("API requests for one application", f"{own:.1f}, and {by_helm:.1f} by its helm")
