"""A claim's life: which instance it gets, how the two stay in step, and what its end does."""

from datetime import UTC, datetime, timedelta

import pytest
import yaml

from harness.history import history, phases, statuses
from harness.hosts import host_lock
from harness.waiting import eventually
from harness.world import OPERATOR_NAMESPACE

MAIL = {"fromAddress": "cloud", "domain": "example.com", "smtpHost": "smtp.lab.test"}
LONG_AGO = "2020-01-01T00:00:00Z"


def annotations_of(handle):
    return handle.get()["metadata"]["annotations"]


def test_without_a_selector_or_a_spare_that_fits_a_claim_gets_a_fresh_instance(world):
    limit = {"resources": {"limits": {"cpu": "3"}}}
    empty, stocked = world.pool(0, limit), world.pool(1, {"replicas": 0})
    (spare,) = stocked.await_spares(1)
    spare.await_phase("Suspended")
    nowhere = {"matchLabels": {"pool": "nowhere"}}
    with history(world.kube, "Nextcloud", world.namespace) as states:
        working = [each.await_ready() for each in (world.claim(), world.claim(empty))]
    misfits = [
        world.claim(poolSelector=nowhere, replicas=0),
        world.claim(stocked, database={"managed": True}),
        world.claim(stocked, version="32"),
        world.claim(stocked, persistence={"size": "1Gi"}),
    ]

    instances = [claim.instance() for claim in working + misfits]

    assert len({each.namespace for each in [spare, *instances]}) == 7
    for claim in working:
        assert phases(states, claim) == ["Pending", "Assigning", "Configuring", "Ready"]
        assert claim.instance().dav("PROPFIND", login=claim.login())[0] == 207
    for claim in misfits:
        claim.await_phase("Suspended")
    assert instances[1].get()["spec"] == {"profile": "development", **limit}
    assert world.claim(stocked, version=33).instance().key == spare.key


@pytest.mark.thorough
def test_a_ready_spare_goes_before_one_that_is_starting(world):
    starting, ready = world.pool(5, {"replicas": 0}), world.pool(1).await_ready()
    starting.await_spares(5)
    (spare,) = ready.spares()
    either = {"key": "pool", "operator": "In", "values": [starting.name, ready.name]}

    claim = world.claim(poolSelector={"matchExpressions": [either]})

    assert claim.instance().key == spare.key


def test_the_spec_is_the_template_as_of_the_claim_and_drift_is_undone(world):
    pool = world.pool(0, {"replicas": 0, "resources": {"limits": {"cpu": "3"}}})
    claim = world.claim(pool, resources={"limits": {"cpu": "4"}})
    instance = claim.instance()
    assert instance.get()["spec"]["resources"] == {"limits": {"cpu": "4"}}

    pool.change(template={"spec": {"resources": {"limits": {"cpu": "5"}}}}).await_ready()
    claim.change(resources=None).await_phase("Suspended")

    spec = instance.get()["spec"]
    assert spec["resources"] == {"limits": {"cpu": "3"}}
    revision = instance.status()["helmRelease"]["version"]

    for size in ("5Gi", "6Gi", "7Gi"):
        drift = {"replicas": 1, "persistence": {"size": size}}
        instance.patch(spec=drift, metadata={"labels": {"assigned": "false", "tenant": "other"}})
        eventually(lambda: instance.get()["spec"] == spec)

    instance.await_phase("Suspended")
    assert instance.labels().items() >= {"assigned": "true", "tenant": world.namespace}.items()
    assert instance.status()["helmRelease"]["version"] == revision
    volume = instance.part("PersistentVolumeClaim", "nextcloud").get()
    assert volume["spec"]["resources"]["requests"]["storage"] == "2Gi"


@pytest.mark.thorough
def test_a_host_belongs_to_the_first_and_passes_on_when_it_is_free(world):
    host, other_host = world.host(), world.host()
    first = world.claim(ingress={"host": host})
    second = world.claim(namespace=world.new_namespace(), ingress={"host": other_host})
    holder, waiter = first.await_ready().instance(), second.await_ready().instance()
    pods = holder.incarnation(), waiter.incarnation()

    message = second.change(ingress={"host": host.upper()}).await_failure("HostTaken")

    assert "spec.ingress.host" in message
    assert holder.name not in message and first.namespace not in message
    assert waiter.part("Ingress").get()["spec"]["rules"][0]["host"] == other_host
    assert waiter.http("GET", "/status.php", other_host)[0] == 200
    assert waiter.http("GET", "/status.php", host)[0] == 400

    first.change(ingress={"enabled": False}).await_ready()

    eventually(lambda: "reserved" in second.await_failure("HostTaken"))
    host_lock(world, host).delete()
    assert second.await_ready().status()["url"] == f"https://{host}"
    assert (holder.locks(), waiter.locks()) == ([], [host])
    assert not holder.part("Ingress").get()
    assert holder.http("GET", "/status.php", host)[0] == 400
    assert waiter.http("GET", "/status.php", host)[0] == 200
    assert (holder.incarnation(), waiter.incarnation()) == pods


def test_a_retained_instance_is_closed_until_an_administrator_binds_it_again(lab, world):
    pool, host = world.pool(0), world.host()
    admin = world.secret({"username": "ada", "password": "first tenant"})
    spec = {"ingress": {"host": host}, "admin": {"credentialsSecret": admin.name}}
    claim = world.claim(pool, reclaimPolicy="Retain", **spec).await_ready()
    instance = claim.instance()
    instance.store_data()

    claim.delete()

    claim.await_gone()
    assert instance.labels()["assigned"] == "retained"
    eventually(lambda: instance.http("GET", "/status.php", host)[0] == 400)
    instance.await_ready().check_data()
    assert not instance.part("Ingress").get()
    assert not instance.locks()
    assert "k8s.bnerd.com/delete-after" not in instance.get()["metadata"]["annotations"]

    instance.annotate("bind-to", f"{world.namespace}/heir")
    instance.nudge().await_ready().change(settings=None).await_ready()
    with history(lab.kube, "Nextcloud", world.namespace) as states:
        heir = world.claim(pool, name="heir", **spec).await_ready()

    assert heir.instance().key == instance.key
    assert {each.get("url") for each in statuses(states, heir) if each["phase"] == "Ready"} == {
        f"https://{host}"
    }
    assert instance.labels()["assigned"] == "true"
    assert instance.part("Ingress").get()
    instance.check_data(host=host)


def test_with_no_policy_an_instance_is_suspended_for_a_grace_period(lab, world):
    claim = world.claim().await_ready()
    instance = claim.instance()
    instance.store_data()

    claim.delete()

    instance.await_phase("Suspended")
    assert instance.labels()["assigned"] == "retained"
    deadline = instance.get()["metadata"]["annotations"]["k8s.bnerd.com/delete-after"]
    left = datetime.fromisoformat(deadline) - datetime.now(UTC)
    assert abs(left - timedelta(days=7)) < timedelta(minutes=10)

    instance.annotate("bind-to", claim.key)
    lab.configure({"nextcloud": {"deletionGrace": "2s"}})
    again = world.claim(name=claim.name).await_ready()

    assert "k8s.bnerd.com/delete-after" not in instance.get()["metadata"]["annotations"]
    instance.check_data()

    again.delete()

    instance.await_erased()


@pytest.mark.thorough
def test_the_policy_is_the_claims_own_or_the_pools_as_of_the_claim(world):
    pool = world.pool(0, {"replicas": 0}, {"reclaimPolicy": "Retain"})
    by_pool, by_itself = world.claim(pool), world.claim(pool, reclaimPolicy="Delete")
    retained, deleted = by_pool.instance(), by_itself.instance()
    pool.change(lifecycle={"reclaimPolicy": "Delete"}).await_ready()

    by_pool.delete()
    by_itself.delete()

    by_pool.await_gone()
    deleted.await_erased()
    assert retained.labels()["assigned"] == "retained"
    assert "deletionTimestamp" not in retained.get()["metadata"]


def test_an_assigned_instance_goes_only_by_force_and_is_then_not_replaced(lab, world):
    claim = world.claim(reclaimPolicy="Delete").await_ready()
    instance = claim.instance()
    instance.store_data()

    instance.delete()

    eventually(lambda: instance.condition("DeletionBlocked").get("status") == "True")
    claim.nudge().await_ready()
    instance.check_data()

    instance.patch(metadata={"labels": {"k8s.bnerd.com/force-delete": "true"}})

    instance.await_gone()
    assert instance.key in claim.await_failure("BindingLost")
    assert not lab.kube.list("NextcloudInstance")
    claim.delete()
    claim.await_gone()
    assert lab.kube.at("Namespace", instance.namespace).status()["phase"] == "Active"
    assert instance.part("PersistentVolumeClaim", "nextcloud").status()["phase"] == "Bound"


def test_the_reconcile_annotation_forces_a_full_pass(world):
    claim = world.claim().await_ready()
    instance = claim.instance()
    pods, revision = instance.incarnation(), claim.status()["helmRelease"]["version"]
    instance.occ("config:system:set", "trusted_domains", "1", "--value=stray.example.com")

    claim.annotate("reconcile", "now")

    eventually(lambda: claim.status()["helmRelease"]["version"] == revision + 1)
    claim.await_ready()
    assert instance.config()["trusted_domains"] == ["localhost"]
    assert instance.incarnation() == pods


@pytest.mark.thorough
def test_delete_needs_neither_the_profile_nor_the_secrets(world):
    profile = world.profile({"replicas": 0})
    secret = world.secret({"username": "ada", "password": "long enough"})
    claim = world.claim(
        profile=profile.name,
        admin={"credentialsSecret": secret.name},
        reclaimPolicy="Delete",
        ingress={"host": world.host()},
    )
    claim.await_phase("Suspended")
    instance = claim.instance()
    secret.delete()
    profile.delete()
    claim.await_failure("ProfileNotFound")

    claim.delete()

    claim.await_gone()
    instance.await_erased()


@pytest.mark.thorough
def test_a_binding_that_was_cut_off_leaks_no_namespace(lab, world):
    lab.stop_operator()
    claim, name = world.claim(replicas=0), world.name("nc-cut-off")
    marks = {
        "k8s.bnerd.com/instance": f"{name}/{name}",
        "k8s.bnerd.com/claim-uid": claim.get()["metadata"]["uid"],
    }
    unused = lab.kube.create("Namespace", name, metadata={"annotations": marks})
    claim.annotate("instance", f"{name}/{name}")

    lab.start_operator()

    claim.await_phase("Suspended")
    assert unused.status().get("phase") != "Active"


@pytest.mark.thorough
def test_a_profile_with_a_login_is_only_for_those_who_were_given_it(lab, world):
    secret = world.secret(MAIL, namespace=OPERATOR_NAMESPACE)
    closed = world.profile(
        {"replicas": 0, "mail": {"enabled": False, "credentialsSecret": secret.name}}
    )
    asks = {"profile": closed.name, "mail": {"enabled": True}}
    plain, its_pool = world.pool(1, {"replicas": 0}), world.pool(0, {"profile": closed.name})
    (spare,) = plain.await_spares(1)

    strangers = [world.claim(**asks), world.claim(plain, **asks)]

    for each in strangers:
        assert "nextcloud.tenants.profiles" in each.await_failure("FieldNotAllowed")
        assert "instanceRef" not in each.status()
    strangers.pop().delete()
    either = {"key": "pool", "operator": "In", "values": [plain.name, its_pool.name]}
    member = world.claim(poolSelector={"matchExpressions": [either]}, **asks)
    assert member.instance().labels()["k8s.bnerd.com/pool"] == its_pool.name

    # Nor later, nor by naming one before it exists. Its instance is looked after all the same.
    bound = world.claim(plain)
    assert bound.instance().key == spare.key
    bound.await_phase("Suspended")
    bound.change(profile="not-yet").await_failure("ProfileNotFound")
    assert spare.get()["spec"]["profile"] == "development"
    bound.change(**asks).await_failure("FieldNotAllowed")
    assert spare.get()["spec"]["profile"] == "development"
    spare.nudge().await_phase("Suspended")
    bound.delete()

    lab.configure({"nextcloud": {"tenants": {"profiles": [closed.name]}}})
    (listed,) = strangers
    listed.await_phase("Suspended")
    lab.restore_operator()
    listed.nudge().await_phase("Suspended")
    assert listed.instance().part("Secret", "copy-mail").get()


@pytest.mark.thorough
def test_a_selector_that_matches_no_pool_says_so_and_keeps_the_data(world):
    claim = world.claim(poolSelector={"matchLabels": {"pool": "misspelt"}}, replicas=0)
    instance = claim.instance()

    assert claim.condition("PoolMatched").items() >= {"status": "False"}.items()
    eventually(lambda: "NoMatchingPool" in claim.warnings())
    claim.delete()

    claim.await_gone()
    assert instance.labels()["assigned"] == "retained"
    assert "k8s.bnerd.com/delete-after" not in annotations_of(instance)


@pytest.mark.thorough
def test_the_grace_period_spares_what_its_claim_waits_for_and_what_is_on_offer(lab, world):
    claim = world.claim(replicas=0)
    instance = claim.instance()
    claim.await_phase("Suspended")
    claim.annotate("handed-over", LONG_AGO)
    exported = claim.get()

    def deadline():
        metadata = (instance.get() or {}).get("metadata", {})
        if not metadata or "deletionTimestamp" in metadata:
            pytest.fail("the instance is being erased")
        return metadata["annotations"]["k8s.bnerd.com/delete-after"]

    def outlives_its_deadline():
        instance.annotate("delete-after", LONG_AGO)
        return eventually(lambda: deadline() != LONG_AGO)

    lab.kubectl("replace", "--force", "--filename", "-", input=yaml.safe_dump(exported))

    message = claim.await_failure("BindingLost")
    assert outlives_its_deadline()
    assert f"k8s.bnerd.com/bind-to={claim.key}" in message

    soon = (datetime.now(UTC) + timedelta(hours=1)).strftime("%FT%TZ")
    instance.annotate("delete-after", soon)
    claim.delete()
    claim.await_gone()
    assert deadline() > soon

    # Whoever has the name now, and whoever has the token elsewhere, keep nothing and get nothing.
    copied = exported["metadata"]["annotations"]
    guessed = {**copied, "k8s.bnerd.com/binding-token": "guessed"}
    namesake = world.claim(name=claim.name, metadata={"annotations": guessed})
    stranger = world.claim(
        name=claim.name, namespace=world.new_namespace(), metadata={"annotations": copied}
    )
    for each in (namesake, stranger):
        assert "bind-to" not in each.await_failure("BindingLost")
    warning = namesake.condition("RetainedInstance")["message"]
    assert instance.key in warning and deadline() in warning
    eventually(lambda: "DueToBeErased" in namesake.warnings())
    assert not stranger.condition("RetainedInstance")

    instance.annotate("bind-to", f"{world.namespace}/heir")
    assert outlives_its_deadline()
    eventually(lambda: not namesake.condition("RetainedInstance"))

    instance.annotate("bind-to", None)
    instance.annotate("delete-after", LONG_AGO)
    instance.await_erased()
