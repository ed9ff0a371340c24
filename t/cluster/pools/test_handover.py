"""The main job: a pool fills, and a tenant takes a spare."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.commands import command
from harness.instance_probes import enabled_apps
from harness.real import MAJORS, REAL
from harness.sampling import sample
from harness.waiting import eventually


@pytest.mark.real
@pytest.mark.parametrize("major", MAJORS if REAL else sample(MAJORS))
def test_a_tenant_takes_a_spare_without_a_restart_or_helm_and_works_in_it(lab, world, major):
    pool = world.pool(1, {"version": major}).await_ready()
    (spare,) = pool.spares()
    assert re.fullmatch(r"nc-[a-z]+-[a-z]+-[a-z0-9]{6}", spare.name)
    host, pods, audit = world.host(), spare.incarnation(), lab.audit()
    assert spare.http("GET", "/status.php", host)[0] == 400

    claim = world.claim(pool, ingress={"host": host}).await_ready()

    assert claim.instance().key == spare.key
    assert spare.dav("PROPFIND", login=claim.login(), host=host)[0] == 207
    assert spare.part("Ingress").get()["spec"]["rules"][0]["host"] == host
    assert spare.incarnation() == pods
    assert not audit.by_helm(spare.name)
    assert len(audit.execs(spare.name)) == 1
    eventually(lambda: [each.name for each in pool.spares() if each.name != spare.name])
    pool.change(replicas=0)

    def check_work(version):
        (result,) = command(claim, "status").await_end("Succeeded")
        assert f"versionstring: {version}\n" in result["stdoutSnippet"]
        assert "files_external" in enabled_apps(spare)
        spare.check_data(host=host)

    spare.store_data()
    assert "files_external" not in enabled_apps(spare)
    claim.change(apps={"custom": {"files_external": {}}}).await_ready()
    check_work(lab.versions[major])
    assert spare.incarnation() == pods

    if newer := lab.versions.get(major + 1):
        claim.change(version=major + 1)
        eventually(lambda: claim.status()["version"] == newer)
        claim.await_ready()
        check_work(newer)


@pytest.mark.real
@pytest.mark.thorough
def test_a_production_pool_serves_a_tenant_and_delete_leaves_nothing(lab, world):
    template = {"profile": "production", "database": {"managed": True, "type": "postgresql"}}
    lifecycle = {
        "recreateOnProfileChange": True,
        "maxUnassignedAge": "168h",
        "reclaimPolicy": "Delete",
    }
    pool = world.pool(1, template, lifecycle, instanceNamespacePattern="*").await_ready()
    (spare,) = pool.spares()
    assert spare.namespace == spare.name
    host = world.host()

    claim = world.claim(pool, ingress={"host": host, "tls": {"enabled": True}}).await_ready()

    assert claim.instance().key == spare.key
    assert {
        "assigned": "true",
        "tenant": world.namespace,
        "pool": pool.name,
    }.items() <= spare.labels().items()
    for field in ("phase", "url", "version", "helmRelease"):
        assert claim.status()[field] == spare.status()[field]
    for kind in ("Released", "Configured"):
        assert claim.condition(kind) == spare.condition(kind) != {}
    assert claim.status()["url"] == f"https://{host}"
    assert claim.status()["version"] == lab.versions[33]
    assert claim.status()["helmRelease"]["info"]["status"] == "deployed"
    tls = [{"hosts": [host], "secretName": f"{spare.name}-tls"}]
    assert spare.part("Ingress").get()["spec"]["tls"] == tls
    assert spare.config().items() >= {"dbtype": "pgsql", "overwriteprotocol": "https"}.items()
    assert spare.dav("PROPFIND", login=claim.login(), host=host)[0] == 207
    assert spare.locks() == [host]
    volumes = [
        each["spec"]["volumeName"]
        for each in lab.kube.list("PersistentVolumeClaim", spare.namespace)
    ]
    assert len(volumes) == 2

    claim.delete()

    claim.await_gone()
    assert not lab.kube.list("Secret", world.namespace)
    spare.await_erased()
    eventually(lambda: lab.kube.at("Namespace", spare.namespace).get() is None)
    eventually(lambda: not any(lab.kube.at("PersistentVolume", name).get() for name in volumes))


@pytest.mark.parametrize(
    ("stock", "count"), [(2, 3), pytest.param(5, 20, marks=pytest.mark.thorough)]
)
def test_claims_that_come_at_once_share_and_leak_nothing(lab, world, stock, count):
    pool = world.pool(stock).await_ready()
    first_spares = {each.key for each in pool.spares()}

    with ThreadPoolExecutor(count) as threads:
        claims = list(threads.map(lambda _: world.claim(pool), range(count)))

    instances = [claim.await_ready().instance() for claim in claims]
    taken = {each.key for each in instances}
    spares = {each.key for each in pool.await_ready().await_spares(stock)}
    assert len(taken) == count
    assert first_spares <= taken
    assert not spares & taken
    for claim, instance in zip(claims, instances, strict=True):
        assert instance.get()["metadata"]["annotations"]["k8s.bnerd.com/claim"] == claim.key
    assert len({claim.login()["password"] for claim in claims}) == count
    counts = {"ready": stock + count, "assigned": count, "unassigned": stock}
    eventually(lambda: pool.status().items() >= counts.items())

    def living_namespaces():
        made = lab.kube.list("Namespace", labels=f"k8s.bnerd.com/pool={pool.name}")
        return {each["metadata"]["name"] for each in made if each["status"]["phase"] == "Active"}

    eventually(lambda: living_namespaces() == {key.split("/")[0] for key in taken | spares})
    assert len(lab.kube.list("NextcloudInstance")) == stock + count
