"""What is wrong is refused at apply, or named on the object with its cure; and then it heals."""

import re

import pytest

from harness import servers
from harness.kube import ApiError
from harness.waiting import eventually

MAIL = {"fromAddress": "cloud", "domain": "example.com", "smtpHost": "smtp.lab.test"}


def pool(**spec):
    return "NextcloudPool", {"replicas": 1, **spec}


REFUSED_AT_APPLY = [
    ("Nextcloud", {"ingres": {}}, "unknown field"),
    ("Nextcloud", {"ingress": {"host": "https://cloud.example.com"}}, "bare DNS name"),
    ("Nextcloud", {"ingress": {"host": "*.example.com"}}, "bare DNS name"),
    ("Nextcloud", {"admin": {"credentialsSecret": "other/secret"}}, "credentialsSecret"),
    ("Nextcloud", {"reclaimPolicy": "delete"}, "reclaimPolicy"),
    ("Nextcloud", {"replicas": -1}, "replicas"),
    ("Nextcloud", {"version": "33; id"}, "version"),
    ("Nextcloud", {"persistence": {"size": "20GB"}}, "size"),
    ("Nextcloud", {"resources": {"limits": {"memory": "lots"}}}, "memory"),
    (
        "Nextcloud",
        {"poolSelector": {"matchExpressions": [{"key": "a", "operator": "In"}]}},
        "values",
    ),
    ("NextcloudInstance", {"database": {"type": "oracle"}}, "type"),
    ("NextcloudInstance", {"database": {"type": "mysql", "managed": True}}, "only postgresql"),
    ("NextcloudInstance", {"database": {"managed": True, "credentialsSecret": "a"}}, "remove one"),
    ("NextcloudProfile", {"base": "staging"}, "base"),
    ("NextcloudVersionMap", {}, "named default"),
    (*pool(replicas=-1), "replicas"),
    (*pool(instanceNamespacePattern="*-*"), "one \\*"),
    (*pool(lifecycle={"maxUnassignedAge": "a week"}), "168h, 7d"),
    (*pool(template={"metadata": {"labels": {"assigned": "true"}}}), "remove them"),
    (*pool(template={"metadata": {"labels": {"price plan": "gold"}}}), "label's key"),
    (*pool(template={"spec": {"database": {"credentialsSecret": "a"}}}), "share a database"),
    (*pool(template={"spec": {"admin": {"credentialsSecret": "a"}}}), "admin"),
    (*pool(template={"spec": {"ingress": {"host": "a.example.com"}}}), "share a host"),
]


def test_the_crds_refuse_what_they_can(world):
    for kind, spec, words in REFUSED_AT_APPLY:
        namespace = world.namespace if kind in ("Nextcloud", "NextcloudInstance") else None
        with pytest.raises(ApiError, match=words):
            world.create(kind, "bad", namespace, spec=spec)
    with pytest.raises(ApiError, match="at most 40"):
        world.instance("a" * 41)


def test_a_mistake_shows_on_the_claim_and_leaves_its_instance_running(world):
    host = world.host()
    claim = world.claim(ingress={"host": host.upper()}, version=33).await_ready()
    instance = claim.instance()
    instance.store_data()
    pods, spec = instance.incarnation(), claim.get()["spec"]

    def naming(field, values):
        return {field: {"credentialsSecret": world.secret(values).name}}

    login = {"username": "ada", "password": "long enough"}
    mistakes = [
        (
            {"mail": {"credentialsSecret": "absent"}},
            "SecretNotFound",
            "spec.mail.credentialsSecret .*create it",
        ),
        ({"mail": {"enabled": True}}, "InvalidSpec", "set spec.mail.credentialsSecret"),
        (
            naming("admin", {"username": "ada"}),
            "SecretKeyMissing",
            'spec.admin.*"password"; add it',
        ),
        (
            naming("admin", {**login, "password": "typed\n"}),
            "SecretInvalid",
            '"password".*line break',
        ),
        (naming("admin", {**login, "username": "a/b"}), "SecretInvalid", '"username".*letters'),
        (naming("mail", {**MAIL, "smtpPort": "70000"}), "SecretInvalid", '"smtpPort".*port number'),
        (naming("redis", {"host": "a", "password": "a&b"}), "SecretInvalid", '"password".*garble'),
        ({"profile": "absent"}, "ProfileNotFound", "spec.profile .*create that"),
        ({"version": "99"}, "VersionNotFound", "spec.version .*add it"),
        ({"ingress": {"host": "a..example.com"}}, "InvalidHost", "spec.ingress.host .*such as"),
        ({"ingress": {"host": "10.0.0.1"}}, "InvalidHost", "spec.ingress.host .*such as"),
        (
            {"persistence": {"size": "1Gi"}},
            "VolumeResizeRefused",
            "spec.persistence.size .*2Gi or more",
        ),
        (
            {"persistence": {"storageClass": "other"}},
            "DataWouldMove",
            "storageClass .*change it back",
        ),
        (
            {"persistence": {"enabled": False}},
            "DataWouldMove",
            "persistence.enabled .*change it back",
        ),
        ({"database": {"type": "postgresql"}}, "DataWouldMove", "spec.database.* change it back"),
        ({"profile": "testing"}, "DataWouldMove", "spec.database.* change it back"),
        (
            naming("s3", {"bucket": "a", "accessKey": "b", "secretKey": "c"}),
            "DataWouldMove",
            "spec.s3",
        ),
        ({"replicas": 2}, "InvalidSpec", "spec.replicas .*set spec.redis.enabled"),
    ]
    for mistake, reason, pattern in mistakes:
        assert re.search(pattern, claim.change(**mistake).await_failure(reason))
        instance.check_data(host=host)
        claim.change(**{field: spec.get(field) for field in mistake}).await_ready()

    assert {reason for _, reason, _ in mistakes} <= set(claim.warnings())
    assert instance.incarnation() == pods


@pytest.mark.thorough
def test_what_is_missing_at_first_heals_when_it_comes(world):
    profile, secret = world.name("profile"), world.name("mail")
    mail = {"replicas": 0, "mail": {"credentialsSecret": secret}}
    pool = world.pool(1, {"profile": profile})
    by_profile = [
        world.claim(profile=profile, replicas=0),
        world.instance(profile=profile, replicas=0),
    ]
    by_secret = [world.claim(**mail), world.instance(**mail)]
    for each in (pool, *by_profile):
        assert profile in each.await_failure("ProfileNotFound")
    for each in by_secret:
        each.await_failure("SecretNotFound")
    assert not pool.spares()

    world.profile({}, name=profile)
    incomplete = world.secret({"domain": "example.com"}, name=secret)
    for each in by_secret:
        each.await_failure("SecretKeyMissing")
    incomplete.patch(stringData=MAIL)

    for each in (*by_profile, *by_secret):
        each.await_phase("Suspended")
    pool.await_ready()


@pytest.mark.thorough
def test_a_mistake_in_a_template_shows_on_the_pool_and_costs_no_spare(world):
    pool = world.pool(1, lifecycle={"recreateOnProfileChange": True}).await_ready()
    (spare,) = pool.spares()

    assert "spec.version" in pool.change(template={"spec": {"version": 99}}).await_failure(
        "VersionNotFound"
    )
    assert "mail" in pool.change(
        template={"spec": {"version": None, "mail": {"credentialsSecret": "absent"}}}
    ).await_failure("SecretNotFound")
    pool.change(template={"spec": {"mail": None}}).await_ready()

    eventually(lambda: [each.key for each in pool.spares()] == [spare.key])


@pytest.mark.thorough
def test_without_pods_a_database_is_corrected_and_the_charts_values_move_no_volume(world):
    secret = world.secret(servers.database_login("db.lab.test", "-dash"))
    instance = world.instance(
        replicas=0, database={"type": "mysql", "credentialsSecret": secret.name}
    )
    assert "starts with a dash" in instance.await_failure("SecretInvalid")
    secret.patch(stringData={"password": "no dash"})
    instance.await_phase("Suspended")

    secret.patch(stringData={"host": "other.lab.test"})

    copy = instance.part("Secret", "copy-database")
    eventually(lambda: copy.secret_data()["host"] == "other.lab.test")
    eventually(lambda: instance.locks() == ["other.lab.test:3306/files"])
    eventually(
        lambda: instance.part("PersistentVolumeClaim", "nextcloud").status()["phase"] == "Bound"
    )
    for values, reason, field in [
        ({"persistence": {"existingClaim": "other"}}, "DataWouldMove", "existingClaim"),
        ({"fullnameOverride": "other"}, "InvalidSpec", "fullnameOverride"),
    ]:
        assert field in instance.change(helm={"values": values}).await_failure(reason)
        instance.change(helm=None).await_phase("Suspended")
    message = instance.change(settings={"system": {"dbhost": "other"}}).await_failure("InvalidSpec")
    assert "spec.settings.system.dbhost" in message
