"""Tenants stay apart, whatever they write in their own objects."""

import json

import pytest

from harness import servers
from harness.kube import KINDS
from harness.stocks import SHARING_ALLOWED
from harness.waiting import eventually
from harness.world import OPERATOR_NAMESPACE

MAIL = {"fromAddress": "cloud", "domain": "example.com", "smtpHost": "smtp.lab.test"}
BUCKET = {"bucket": "hosted", "accessKey": "access", "secretKey": "the hoster's"}
GUARDED = {
    "spec.helm": {"helm": {"values": {"podAnnotations": {"a": "b"}}}},
    "spec.image": {"image": {"pullPolicy": "Never"}},
    "spec.settings.system": {"settings": {"system": {"debug": True}}},
    "spec.ingress.annotations": {"ingress": {"annotations": {"a/snippet": "b"}}},
}


def annotations_of(handle):
    return handle.get()["metadata"]["annotations"]


def test_a_claim_reads_secrets_only_in_its_own_namespace(world):
    claim = world.claim(replicas=0)
    instance, name = claim.instance(), world.name("mail")
    for namespace in (OPERATOR_NAMESPACE, instance.namespace, world.new_namespace()):
        world.secret({**MAIL, "smtpPassword": "not yours"}, name, namespace)

    message = claim.change(mail={"credentialsSecret": name}).await_failure("SecretNotFound")

    assert f"{world.namespace}/{name}" in message
    assert not instance.part("Secret", "copy-mail").get()

    # Nor does a retained instance, which has no claim to say where the Secret is.
    claim.delete()
    claim.await_gone()
    instance.nudge().await_failure("SecretNotFound")
    assert not instance.part("Secret", "copy-mail").get()


@pytest.mark.thorough
def test_a_claim_cannot_use_the_pools_keys_on_another_bucket(world):
    world.lab.configure(SHARING_ALLOWED)
    secret = world.secret(BUCKET, namespace=OPERATOR_NAMESPACE)
    pool = world.pool(0, {"replicas": 0, "s3": {"credentialsSecret": secret.name}})
    claim = world.claim(pool, s3={"bucket": "backups", "credentialsSecret": secret.name})
    claim.await_failure("SecretNotFound")
    instance = claim.instance()

    message = claim.change(s3={"credentialsSecret": None}).await_failure("FieldNotAllowed")

    assert "spec.s3.bucket" in message
    instance.nudge().await_failure("SecretNotFound")
    assert not instance.part("Secret", "copy-s3").get()


@pytest.mark.thorough
def test_a_profiles_database_is_not_for_pools_or_claims(world):
    secret = world.secret(servers.database_login("db.lab.test"), namespace=OPERATOR_NAMESPACE)
    database = {"type": "postgresql", "credentialsSecret": secret.name}
    profile = world.profile({"replicas": 0, "database": database})
    # Bound, but with nothing recorded yet, so that its database is still open.
    late = world.claim(mail={"credentialsSecret": "absent"})
    late.await_failure("SecretNotFound")

    late.change(profile=profile.name, mail=None)

    for each in (world.pool(1, {"profile": profile.name}), world.claim(profile=profile.name), late):
        assert "spec.profile" in each.await_failure("FieldNotAllowed")
    world.instance(profile=profile.name).await_phase("Suspended")


def test_fields_that_reach_beyond_a_tenant_need_the_configurations_leave(lab, world):
    bound = world.claim(replicas=0)
    instance = bound.instance()
    claims = {field: world.claim(replicas=0, **spec) for field, spec in GUARDED.items()}
    bound.change(**GUARDED["spec.helm"]).await_failure("FieldNotAllowed")

    for field, claim in claims.items():
        assert field in claim.await_failure("FieldNotAllowed")
    assert "helm" not in instance.get()["spec"]
    assert len(lab.kube.list("NextcloudInstance")) == 1

    allowed = {"allow": ["helm", "settings.system"], "ingressAnnotations": ["a/snippet"]}
    lab.configure({"nextcloud": {"tenants": allowed}})

    still_refused = claims.pop("spec.image")
    for claim in (bound, *claims.values()):
        claim.await_phase("Suspended")
    assert "helm" in instance.get()["spec"]
    still_refused.nudge().await_failure("FieldNotAllowed")


@pytest.mark.thorough
def test_an_instance_that_no_pool_made_is_neither_handed_out_nor_erased(lab, world):
    shared = world.new_namespace()
    pool = world.pool(1, {"replicas": 0}, instanceNamespacePattern=shared)
    (spare,) = pool.await_spares(1)
    labels, annotations = spare.labels(), annotations_of(spare)
    pool.change(replicas=0).await_spares(0)
    impostors = [
        world.instance(metadata={"labels": labels, "annotations": annotations}, replicas=0),
        world.instance(namespace=shared, metadata={"labels": labels}, replicas=0),
    ]
    for each in impostors:
        each.await_phase("Suspended")

    assert world.claim(pool).instance().key not in [each.key for each in impostors]

    assert (
        pool.change(lifecycle={"maxUnassignedAge": "1h"}).await_ready().status()["unassigned"] == 0
    )
    for each in impostors:
        assert "deletionTimestamp" not in each.get()["metadata"]
        each.delete()
    for each in impostors:
        each.await_gone()
        assert (
            "deletionTimestamp"
            not in each.part("PersistentVolumeClaim", "nextcloud").get()["metadata"]
        )


@pytest.mark.thorough
def test_a_template_written_in_a_shared_namespace_opens_no_secret_of_the_operators(world):
    pools, private = (world.secret(MAIL, namespace=OPERATOR_NAMESPACE) for _ in range(2))
    template = {"replicas": 0, "mail": {"credentialsSecret": pools.name}}
    pool = world.pool(1, template, instanceNamespacePattern=world.new_namespace())
    (spare,) = pool.await_spares(1)
    spare.await_phase("Suspended")
    spec = {"replicas": 0, "mail": {"credentialsSecret": private.name}}
    annotations = {"k8s.bnerd.com/template": json.dumps({"spec": spec})}
    metadata = {"labels": {"k8s.bnerd.com/pool": pool.name}, "annotations": annotations}

    impostor = world.instance(namespace=spare.namespace, metadata=metadata, **spec)

    impostor.await_failure("SecretNotFound")
    assert not impostor.part("Secret", "copy-mail").get()

    claim = world.claim(pool)
    claim.await_phase("Suspended")
    assert claim.instance().key == spare.key
    pool.delete()
    pool.await_gone()
    claim.change(ingress={"host": "10.0.0.1"})
    spare.await_phase("Failed")
    claim.change(ingress=None)
    spare.await_phase("Suspended")
    pools.patch(stringData={"smtpHost": "other.lab.test"})
    eventually(lambda: spare.part("Secret", "copy-mail").secret_data()["smtpHost"][0] == "o")


def test_forged_annotations_give_a_claim_nothing_of_anothers(lab, world):
    victim = world.claim(reclaimPolicy="Delete").await_ready()
    instance, elsewhere = victim.instance(), world.new_namespace()
    instance.store_data()
    binding, copied = annotations_of(instance), annotations_of(victim)
    unbound = {key: value for key, value in copied.items() if "handed-over" not in key}

    def forge(annotations, **more):
        spec = {"replicas": 0, "reclaimPolicy": "Delete"}
        return world.claim(
            namespace=elsewhere, metadata={"annotations": annotations}, **spec, **more
        )

    lost = forge(copied, name=victim.name)
    garbled = [
        {"k8s.bnerd.com/instance": key}
        for key in ("../..", "a/b/c", "a%2F/%", "/", "a" * 300 + "/b")
    ]
    forgers = [forge(each) for each in (unbound, *garbled)]

    lost.await_failure("BindingLost")
    assert instance.key not in [each.instance().key for each in forgers]
    forgers[0].patch(metadata={"annotations": copied})
    forgers[0].nudge().await_phase("Suspended")
    assert forgers[0].instance().key != instance.key
    for each in (lost, *forgers):
        each.delete()
    for each in (lost, *forgers):
        each.await_gone()
    assert not lab.kube.list("Secret", elsewhere)
    victim.nudge().await_ready()
    assert annotations_of(instance) == binding
    instance.check_data()


@pytest.mark.thorough
def test_an_instance_that_poses_as_a_claims_gets_nothing_of_it(world):
    secret = world.secret(MAIL)
    spec = {"replicas": 0, "mail": {"credentialsSecret": secret.name}}
    victim = world.claim(**spec)
    genuine = victim.instance()
    metadata = {"labels": genuine.labels(), "annotations": annotations_of(genuine)}

    impostor = world.instance(namespace=world.new_namespace(), metadata=metadata, **spec)

    impostor.await_failure("SecretNotFound")
    assert not impostor.part("Secret", "copy-mail").get()
    victim.nudge().await_phase("Suspended")
    assert victim.instance().key == genuine.key


def test_a_release_creates_nothing_outside_its_namespace(lab, world):
    name = world.name("outside")
    targets = [
        lab.kube.at("ConfigMap", name, world.new_namespace()),
        lab.kube.at("ClusterRole", name),
    ]

    def releasing(target):
        metadata = {"name": target.name, "namespace": target.namespace or ""}
        manifest = {"apiVersion": KINDS[target.kind][0], "kind": target.kind, "metadata": metadata}
        return world.instance(
            replicas=0, helm={"values": {"extraManifests": [json.dumps(manifest)]}}
        )

    inside = lab.kube.at("ConfigMap", name, world.namespace)
    allowed, refused = releasing(inside), [releasing(each) for each in targets]

    allowed.await_phase("Suspended")
    assert inside.get()
    for instance, target in zip(refused, targets, strict=True):
        eventually(
            lambda each=instance: "forbidden" in each.condition("Released").get("message", "")
        )
        assert not target.get()


@pytest.mark.thorough
def test_a_claim_made_again_under_the_same_name_starts_anew(world):
    old = world.claim(reclaimPolicy="Retain").await_ready()
    kept, old_login = old.instance(), old.login()
    kept.store_data()
    copied = {key: value for key, value in annotations_of(old).items() if "handed-over" not in key}
    old.delete()
    old.await_gone()

    new = world.claim(name=old.name, metadata={"annotations": copied}).await_ready()

    assert new.instance().key != kept.key
    assert new.instance().dav("GET", "kept.txt")[0] == 404
    assert kept.dav("PROPFIND", login=new.login())[0] == 401
    assert new.instance().dav("PROPFIND", login=old_login)[0] == 401
    kept.check_data()


@pytest.mark.thorough
def test_a_claim_made_again_does_not_inherit_an_instance_that_is_being_erased(lab, world):
    old = world.claim(replicas=0, reclaimPolicy="Delete")
    doomed = old.instance()
    copied = annotations_of(old)
    old.await_phase("Suspended")
    # Holds the instance in the moment between its claim's end and its own.
    doomed.patch(metadata={"finalizers": ["k8s.bnerd.com/cleanup", "example.com/hold"]})
    lab.stop_operator()
    doomed.annotate("erase", "true")
    doomed.delete()
    old.patch(metadata={"finalizers": None})
    old.delete()
    new = world.claim(name=old.name, metadata={"annotations": copied}, replicas=0)

    lab.start_operator()

    try:
        assert new.instance().key != doomed.key
        eventually(
            lambda: lab.kube.at("Namespace", doomed.namespace).status()["phase"] == "Terminating"
        )
    finally:
        doomed.patch(metadata={"finalizers": None})
