"""Shared logins are refused, and stocks give each instance its own."""

import json

import pytest

from harness.backups import Backups, await_idle, back_up, restore
from harness.instance_probes import await_condition
from harness.kube import ApiError
from harness.plugin import Plugin
from harness.runbook import blocks_of, run_block
from harness.servers import database_login, rclone
from harness.stocks import MAIL, SHARING_ALLOWED, Stock, login_of, opens, own_key, unknown_key
from harness.waiting import eventually
from harness.world import OPERATOR_NAMESPACE

pytestmark = pytest.mark.thorough

TAKEN_BY = "k8s.bnerd.com/taken-by"


def key_of(instance):
    instance.await_phase("Suspended")
    return login_of(instance)["accessKey"]


def await_free(pool, **counts):
    eventually(lambda: pool.status().get("freeSecrets") == counts)


def objects_in(lab, login):
    path = f":s3:{login['bucket']}/{login.get('prefix', '')}"
    return sorted(rclone(lab, "lsf", "-R", "--files-only", "--format=pst", path).splitlines())


def test_what_would_share_a_key_or_a_redis_is_refused(lab, world):
    keys = world.secret(unknown_key(), namespace=OPERATOR_NAMESPACE)
    cache = world.secret({"host": "redis.lab.test"}, namespace=OPERATOR_NAMESPACE)
    profile = world.profile({"replicas": 0, "redis": {"credentialsSecret": cache.name}})
    pool = world.pool(1, {"replicas": 0, "s3": {"credentialsSecret": keys.name}})
    other, direct = world.pool(1, {"profile": profile.name}), world.instance(profile=profile.name)

    for each in (pool, world.claim(pool)):
        assert "s3.credentialsSelector" in each.await_failure("LoginShared")
    for each in (other, world.claim(other), direct):
        assert profile.name in each.await_failure("LoginShared")
    assert len(lab.kube.list("NextcloudInstance")) == 1 and not login_of(direct, "redis")

    # A tenant's own key is welcome, and is no way to the pool's.
    own = world.secret(unknown_key())
    claim = world.claim(pool, s3={"credentialsSecret": own.name})
    assert key_of(claim.instance()) == own.secret_data()["accessKey"]
    claim.change(s3=None).await_failure("LoginShared")
    assert login_of(claim.instance())["accessKey"] == own.secret_data()["accessKey"]

    for _ in range(2):
        login = world.secret({**database_login("db.lab.test"), "name": world.name("files")})
        last = world.instance(
            replicas=0, database={"type": "mysql", "credentialsSecret": login.name}
        )
        last.await_phase("Suspended")
    assert "spec.database" in await_condition(last, "LoginShared", "True", "LoginShared")
    login.patch(stringData={"user": "another"})
    eventually(lambda: not last.condition("LoginShared"))

    stock = Stock(world)
    assert "credentialsSelector" in world.claim(s3=stock.field).await_failure("FieldNotAllowed")
    for s3 in ({"credentialsSelector": {}}, {**stock.field, "credentialsSecret": own.name}):
        with pytest.raises(ApiError, match="422"):
            world.instance(s3=s3)
    # Whoever can create an instance can write a selector.
    keys.patch(metadata={"labels": stock.labels})
    world.instance(replicas=0, s3=stock.field).await_failure("StockEmpty")


def test_each_instance_takes_one_secret_whichever_write_fails(daemon, proxy, daemon_world):
    world, lab, failed = daemon_world, daemon_world.lab, set()

    def fail_once(request):
        """After the write if it makes a lock, and otherwise before."""
        write = (str(request), request.body)
        if write not in failed and (b"login-" in request.body or "/login-" in request.path):
            failed.add(write)
            if request.method == "POST":
                proxy.carry_out(request)
            request.answer(500)

    proxy.on(rf"^(POST|PATCH|DELETE) /api/v1/namespaces/{OPERATOR_NAMESPACE}/", fail_once)
    daemon.start()
    buckets, mail = Stock(world), Stock(world)
    logins = {buckets.add(values).name: values for values in (unknown_key() for _ in range(3))}
    for number in range(5):
        mail.add({**MAIL, "smtpName": f"user{number}"})
    reserved = buckets.add(unknown_key(), bind_to=f"{world.namespace}/chosen")
    twin = buckets.add({**next(iter(logins.values())), "bucket": "twin"})
    template = {"replicas": 0, "s3": buckets.field, "mail": mail.field}
    pool = world.pool(4, template)

    assert "has the accessKey of another" in pool.await_failure("LoginShared")
    spares = pool.await_spares(3)
    assert {key_of(each) for each in spares} == {each["accessKey"] for each in logins.values()}
    assert len({login_of(each, "mail")["smtpName"] for each in spares}) == 3
    await_free(pool, s3=0, mail=2)
    assert pool.condition("StockLow")["status"] == "True"
    assert daemon.metrics()[f'pool_secrets_free{{pool="{pool.name}",stock="mail"}}'] == 2
    checks = json.loads(Plugin(lab)("doctor", "-o", "json", exits=3).stdout)["checks"]
    assert any(f"StockLow on {pool.name}" in each["message"] for each in checks)
    chosen = world.instance("chosen", replicas=0, s3=buckets.field)
    assert key_of(chosen) == reserved.secret_data()["accessKey"]

    # Spares give theirs back, and a tenant does not.
    pool.change(replicas=3)
    claim, leaving = world.claim(pool), world.claim(pool)
    tenant, gone = claim.instance(), leaving.instance()
    kept, spent = key_of(tenant), key_of(gone)
    leaving.await_phase("Suspended")
    leaving.delete()
    pool.change(replicas=0).await_spares(0)
    gone.await_erased()
    await_free(pool, s3=1, mail=3)
    assert failed

    # The host's tools make every Secret anew, and a restore drops each status.
    daemon.stop()
    logins[twin.name] = twin.secret_data()
    for name, values in logins.items():
        lab.kube.at("Secret", name, OPERATOR_NAMESPACE).delete()
        buckets.add(values, name)
    lab.kube.request(
        "PATCH", f"{tenant.path}/status", {"status": None}, "application/merge-patch+json"
    )
    proxy.rules.clear()
    daemon.start()

    newcomer = world.claim(pool).instance()
    assert key_of(tenant) == kept and key_of(newcomer) not in (kept, spent)
    late = world.claim(pool)
    assert "stock=" in late.await_failure("StockEmpty")
    fresh = buckets.add(unknown_key())
    assert key_of(late.instance()) == fresh.secret_data()["accessKey"]
    eventually(lambda: TAKEN_BY in fresh.get()["metadata"]["labels"])

    fresh.patch(stringData={"accessKey": kept})
    late.await_failure("LoginShared")
    assert login_of(late.instance())["accessKey"] != kept


@pytest.mark.real
@pytest.mark.sampled("a key of its own")
def test_a_key_that_opens_only_its_prefix_serves_a_tenant_from_start_to_end(lab, world):
    stock, backups, root = Stock(world), Backups(world), world.name("tenants")
    logins = [own_key(lab, bucket="objects", prefix=f"{root}/{name}/") for name in ("1", "12")]
    stock.add(logins[0])
    template = {"profile": backups.profile.name, "s3": {**stock.field, "deleteOnCleanup": True}}
    pool = world.pool(1, template).await_ready()
    claim = world.claim(pool, "files").await_ready()
    tenant = claim.instance()
    tenant.store_data()
    assert tenant.status()["objectPrefix"] == f"{root}/1/"
    assert "stock=" in pool.await_failure("StockEmpty")

    # A spare's prefix is emptied even where no deleteOnCleanup says so.
    stock.add(logins[1])
    pool.change(template={"spec": {"s3": {"deleteOnCleanup": None}}})
    (spare,) = pool.await_spares(1)
    spare.await_ready().store_data()
    assert opens(lab, login_of(spare), f"objects/{root}/12/")
    assert not opens(lab, login_of(spare), f"objects/{root}/1/")
    snapshot = back_up(claim).await_success()["snapshot"]
    pool.change(replicas=0)
    spare.await_erased()
    await_free(pool, s3=1)
    assert not objects_in(lab, logins[1])

    # A copy takes the Secret that has come back.
    copy = world.claim(pool, restoreFrom={"nextcloud": "files"})
    assert tenant.dav("DELETE", "kept.txt", tenant.stored[0])[0] == 204
    copied = copy.await_ready().instance()
    restore(claim, snapshot, skipSafetyBackup=True).await_success()
    copied.stored = tenant.stored
    for each in (tenant, copied):
        each.await_ready().check_data()
    assert login_of(copied)["accessKey"] == logins[1]["accessKey"]

    inner = Stock(world)
    inner.add(own_key(lab, bucket="objects", prefix=f"{root}/1/inner/"))
    world.instance(s3=inner.field).await_failure("PrefixTaken")

    await_idle(tenant)
    claim.delete()
    tenant.await_erased()
    assert not objects_in(lab, logins[0])
    copied.check_data()
    Plugin(lab, "-n", world.namespace)("erase", copy.name, "--yes")
    assert not objects_in(lab, logins[1])
    await_free(pool, s3=0)


@pytest.mark.real
@pytest.mark.sampled("a key of its own")
def test_the_changelog_moves_tenants_to_keys_of_their_own_and_no_file(lab, world):
    show, bind, leave_redis = (
        next(each for each in blocks_of("changelog.md") if word in each)
        for word in ("LoginShared", "bind-to", '"redis"')
    )
    shared, stock = own_key(lab), Stock(world)
    secret = world.secret(shared, namespace=OPERATOR_NAMESPACE)
    profile = world.profile({"s3": {"credentialsSecret": secret.name}})
    lab.configure(SHARING_ALLOWED)
    pool = world.pool(0, {"s3": {"credentialsSecret": secret.name}})
    claim, direct = world.claim(pool), world.instance(profile=profile.name)
    cache = world.secret({"host": "redis.lab.test"}, namespace=OPERATOR_NAMESPACE)
    cached = world.claim(world.pool(0, {"replicas": 0, "redis": {"credentialsSecret": cache.name}}))
    cached.await_phase("Suspended")
    tenants = [claim.await_ready().instance(), direct.await_ready()]
    for each in tenants:
        each.store_data()
        assert not each.condition("LoginShared")
    pods, before = [each.incarnation() for each in tenants], objects_in(lab, shared)

    lab.configure({})

    pool.await_failure("LoginShared")
    for each in (claim, direct):
        assert "one S3 key" in await_condition(each, "LoginShared", "True", "LoginShared")
    pool.change(template={"spec": {"s3": {"credentialsSecret": None, **stock.field}}})
    profile.patch(spec={"defaults": {"s3": {"credentialsSecret": None, **stock.field}}})
    free = stock.add(unknown_key())
    eventually(lambda: "bind-to" in direct.condition("LoginShared")["message"])
    assert [each.await_ready().incarnation() for each in tenants] == pods

    wrong = stock.add(unknown_key(bucket=shared["bucket"], prefix="other"), bind_to=direct.key)
    assert f"{direct.key}/" in direct.await_failure("DataWouldMove")
    wrong.delete()
    direct.await_ready()

    assert "one Redis" in await_condition(cached, "LoginShared", "True", "LoginShared")
    run_block(lab, leave_redis, INSTANCE=cached.instance().key)
    eventually(lambda: not cached.condition("LoginShared"))
    assert cached.instance().part("StatefulSet", "redis").get()

    for line in run_block(lab, show).splitlines():
        instance, bucket, prefix = line.split()
        login = own_key(lab, bucket=bucket.partition("/")[2], prefix=prefix)
        names = {"ENDPOINT": "endpoint", "BUCKET": "bucket", "PREFIX": "prefix"}
        names |= {"ACCESS_KEY": "accessKey", "SECRET_KEY": "secretKey"}
        made = run_block(lab, bind, INSTANCE=instance, **{k: login[v] for k, v in names.items()})
        name = made.split()[0].partition("/")[2]
        world.cluster_objects.append(lab.kube.at("Secret", name, OPERATOR_NAMESPACE))
    eventually(lambda: not run_block(lab, show))
    lab.cluster("revoke-s3-key", shared["accessKey"])
    secret.delete()

    assert set(before) <= set(objects_in(lab, shared))
    for each, other in zip(tenants, reversed(tenants), strict=True):
        assert each.await_ready().status()["objectPrefix"] == f"{each.key}/"
        each.check_data()
        assert each.dav("PUT", "new.txt", body="new")[0] == 201
        assert not opens(lab, login_of(each), f"{shared['bucket']}/{other.key}/")
    assert not claim.nudge().await_ready().condition("LoginShared")
    assert TAKEN_BY not in free.get()["metadata"]["labels"]


@pytest.mark.sampled("a key of its own")
def test_only_a_spare_that_is_proven_unused_is_emptied_and_returns_its_secret(lab, world):
    stock = Stock(world)
    logins = [own_key(lab, bucket="objects", prefix=f"{world.name('spare')}/") for _ in range(2)]
    for each in logins:
        stock.add(each)
    pool = world.pool(2, {"s3": stock.field}).await_ready()
    restored, unused = pool.spares()
    used, emptied = login_of(restored), login_of(unused)
    for each in (restored, unused):
        each.store_data()

    # Its record is of the time when it was a spare, and its objects may be a later tenant's.
    record = restored.part("ConfigMap", "record")
    uid = restored.get()["metadata"]["uid"]
    record.patch(data={"logins": record.get()["data"]["logins"].replace(uid, "an-earlier-uid")})
    restored.await_erased()
    pool.change(replicas=0)
    unused.await_erased()

    await_free(pool, s3=1)
    assert objects_in(lab, used) and not objects_in(lab, emptied)

    # Nor does an instance's usual prefix lie within one that a Secret names.
    outer = world.secret(own_key(lab, bucket="objects", prefix=world.namespace))
    first = world.instance(s3={"credentialsSecret": outer.name})
    eventually(lambda: first.status().get("objectPrefix"))
    inner = world.secret(unknown_key(bucket="objects"))
    world.instance(s3={"credentialsSecret": inner.name}).await_failure("PrefixTaken")
