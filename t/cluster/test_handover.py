"""The main job: a pool fills, and a tenant takes a spare."""

import re

from waiting import eventually


def test_a_tenant_takes_a_spare_without_a_restart_or_helm(lab, world):
    pool = world.pool(1).await_ready()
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
