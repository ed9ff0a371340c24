"""What can be seen of the operator from outside: metrics, probes and process titles."""

import json
import re
import socket

import yaml

from harness.daemon import TOOLS
from harness.lab import CHECKOUT, run
from harness.proxy import Request
from harness.waiting import eventually
from harness.worker_probes import await_release, start_installing

MONITORING = CHECKOUT / "contrib/monitoring"


def await_metrics(daemon, wanted):
    """None stands for a series that is absent."""

    def shown():
        metrics = daemon.metrics()
        assert {series: metrics.get(series) for series in wanted} == wanted
        return metrics

    return eventually(shown)


def test_the_metrics_follow_a_pool_through_a_hit_and_a_miss(daemon, daemon_world):
    daemon.start()
    pool = daemon_world.pool(1).await_ready()
    of_pool = f'{{pool="{pool.name}"}}'
    await_metrics(
        daemon,
        {
            f"pool_spares_available{of_pool}": 1,
            f"pool_spares_wanted{of_pool}": 1,
            'objects{kind="NextcloudPool",phase="Ready"}': 1,
        },
    )

    hit = daemon_world.claim(pool).await_ready()
    pool.change(replicas=0).await_spares(0)
    daemon_world.claim(pool).await_ready()
    hit.change(apps={"custom": {"nosuchapp": {}}})

    metrics = await_metrics(
        daemon,
        {
            f"pool_spares_available{of_pool}": 0,
            f"pool_misses_total{of_pool}": 1,
            'handover_seconds_count{source="spare"}': 1,
            'handover_seconds_count{source="fresh"}': 1,
            f'missing_apps{{object="{hit.instance().key}"}}': 1,
            f'tenant_ready{{object="{hit.instance().key}",claim="{hit.key}"}}': 1,
        },
    )
    assert metrics['handover_seconds_sum{source="spare"}'] > 0
    assert metrics['jobs_total{kind="release",result="done"}'] >= 2
    assert metrics['job_duration_seconds_sum{kind="release"}'] > 0
    assert metrics['queue_wait_seconds_count{kind="claim"}'] > 0
    run(TOOLS / "promtool", "check", "metrics", input=daemon.get("/metrics")[1])

    daemon_world.clear()
    eventually(
        lambda: (
            not [each for each in daemon.metrics() if each.startswith('objects{kind="Nextcloud')]
        )
    )
    await_metrics(daemon, {f"pool_spares_available{of_pool}": None})


def test_ps_and_the_metrics_show_a_busy_worker_and_its_queue(daemon, proxy, daemon_world):
    one = {"helm-worker": {"min": 1, "max": 1, "maxWaiting": 0}}
    instance, install, _ = start_installing(daemon, proxy, daemon_world, workers=one)
    (worker,) = daemon.workers("helm-worker")

    def title():
        return run("ps", "-ww", "-o", "args=", "-p", worker).stdout

    waiting = daemon_world.instance(replicas=0)

    assert title() == f"helm-worker: release {instance.key}\n"
    await_metrics(
        daemon,
        {
            'workers{worker="helm-worker",state="idle"}': 0,
            'queue_depth{worker="helm-worker",priority="normal"}': 1,
        },
    )
    install.release()
    await_release(waiting)
    eventually(lambda: title() == "helm-worker: idle\n")


def test_readyz_follows_the_watches_and_healthz_does_not(daemon, proxy):
    lists = proxy.hold("^GET .*/pods")
    daemon.launch()
    lists.await_requests()
    assert daemon.get("/readyz") == (503, "filling its caches\n")
    lists.release()
    eventually(lambda: daemon.get("/readyz") == (200, "leading\n"))

    proxy.on("/pods", lambda request: request.answer(403))
    proxy.cut("/pods")
    eventually(lambda: daemon.get("/readyz") == (503, "cannot watch pods\n"))
    proxy.on("", Request.hang_up)
    proxy.rules.pop(1)
    proxy.cut("")
    eventually(lambda: daemon.get("/readyz") == (503, "cannot reach the API server\n"))
    assert daemon.get("/healthz") == (200, "ok\n")
    assert daemon.metrics()["ready"] == 0

    proxy.rules.clear()
    eventually(lambda: daemon.get("/readyz") == (200, "leading\n"))


def test_odd_and_silent_clients_hold_nothing_up(daemon):
    daemon.start()
    silent = [socket.create_connection(("127.0.0.1", daemon.port)) for _ in range(8)]
    silent[0].sendall(b"GET /metr")
    silent[1].sendall(b"\x00\xff nonsense\r\n\r\n")
    assert daemon.get("/")[0] == 404
    assert daemon.get("/metrics", method="POST")[0] == 405
    assert daemon.get("/healthz?verbose", method="HEAD") == (200, "")
    for each in silent:
        each.close()


def test_every_alert_has_a_test_that_passes_and_a_line_in_the_manual():
    run(TOOLS / "promtool", "test", "rules", MONITORING / "alerts-test.yaml")
    alerts = set(re.findall(r"alert: (\w+)", (MONITORING / "alerts.yaml").read_text()))
    tests = yaml.safe_load((MONITORING / "alerts-test.yaml").read_text())["tests"]
    cases = [case for test in tests for case in test["alert_rule_test"]]
    assert alerts == {case["alertname"] for case in cases if "exp_alerts" in case}
    assert alerts <= set(re.findall(r"`(\w+)`", (CHECKOUT / "docs/monitoring.md").read_text()))


def test_the_alerts_the_dashboard_and_the_manual_know_the_real_metrics(daemon):
    daemon.start()
    real = set(re.findall(r"# TYPE nextcloud_operator_(\w+)", daemon.get("/metrics")[1]))
    dashboards = [json.loads(each.read_text()) for each in MONITORING.glob("dashboard*.json")]
    panels = [panel for each in dashboards for panel in each["panels"]]
    queries = [target["expr"] for panel in panels for target in panel["targets"]]

    used = "\n".join([*queries, (MONITORING / "alerts.yaml").read_text()])
    assert set(re.findall(r"nextcloud_operator_(\w+?)(?:_bucket)?\b", used)) <= real
    manual = (CHECKOUT / "docs/monitoring.md").read_text()
    assert set(re.findall(r"^\| `([a-z_]+)` ", manual, re.MULTILINE)) == real

    rules = [
        {"record": f"panel:{number}", "expr": re.sub(r"\$__\w+", "5m", query)}
        for number, query in enumerate(queries)
    ]
    file = daemon.folder / "panels.yaml"
    file.write_text(yaml.safe_dump({"groups": [{"name": "panels", "rules": rules}]}))
    run(TOOLS / "promtool", "check", "rules", file)
