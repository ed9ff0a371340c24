"""The operator runs without an optional kind, and follows its CRD as that comes and goes."""

import pytest

from harness.waiting import eventually

ABSENT, WATCHED = "does not serve httproutes", "httproutes are watched now"
LISTS, WATCHES = r"^GET \S*/httproutes\?limit=", r"^GET \S*/httproutes\?watch="


def define_routes(world):
    schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    group, names = "gateway.networking.k8s.io", {"kind": "HTTPRoute", "plural": "httproutes"}
    return world.create(
        "CustomResourceDefinition",
        f"httproutes.{group}",
        metadata={"annotations": {"api-approved.kubernetes.io": "unapproved, for a test"}},
        spec={"group": group, "scope": "Namespaced", "names": names, "versions": [version]},
    )


def test_an_optional_crd_may_be_missing_appear_and_go(daemon, proxy, daemon_world):
    daemon.start()
    assert daemon.get("/readyz")[0] == 200
    daemon.await_line(ABSENT)

    definition = define_routes(daemon_world)
    daemon.await_line(WATCHED)
    assert len(daemon.log.lines(ABSENT)) == 1
    daemon_world.kube.create("HTTPRoute", "r", daemon_world.namespace, spec={"hostnames": ["a.b"]})
    eventually(lambda: b'"a.b"' in proxy.seen(WATCHES)[-1].received)

    definition.delete()
    daemon.await_line(ABSENT, 2)
    daemon_world.pool(0).await_ready()
    assert daemon.get("/readyz")[0] == 200
    assert not daemon.complaints()


def test_rights_that_lack_an_optional_kind_cost_one_warning(daemon, proxy, daemon_world):
    proxy.on("/httproutes", lambda request: request.answer(403))
    daemon.start()
    daemon_world.pool(0).await_ready()
    eventually(lambda: proxy.seen(WATCHES))

    assert daemon.get("/readyz")[0] == 200
    (line,) = daemon.complaints()
    assert "may not watch httproutes; apply conf/rbac.yaml" in line
    assert len(proxy.seen(LISTS)) == 1


@pytest.mark.thorough
def test_an_optional_kind_that_keeps_failing_does_not_hold_up_the_start(
    daemon, proxy, daemon_world
):
    proxy.on("/httproutes", lambda request: request.answer(500))
    daemon.start()
    daemon_world.pool(0).await_ready()

    assert daemon.get("/readyz")[0] == 200
    assert len(daemon.log.lines("fails to list httproutes")) == 1
