"""In a shared namespace, what an instance may read of the operator's Secrets is kept elsewhere."""

from harness.waiting import eventually
from harness.world import OPERATOR_NAMESPACE

MAIL = {"fromAddress": "cloud", "domain": "example.com", "smtpHost": "smtp.lab.test"}


def drop_status(instance):
    """As a restore of the cluster does."""
    path = f"{instance.path}/status"
    instance.kube.request("PATCH", path, {"status": None}, "application/merge-patch+json")


def test_a_secret_that_the_pool_has_dropped_is_followed_after_the_status_is_lost(world):
    secret = world.secret(MAIL, namespace=OPERATOR_NAMESPACE)
    template = {"replicas": 0, "mail": {"credentialsSecret": secret.name}}
    pool = world.pool(1, template, instanceNamespacePattern=world.new_namespace())
    (instance,) = pool.await_spares(1)
    instance.await_phase("Suspended")
    claim = world.claim(pool, reclaimPolicy="Delete")
    claim.await_phase("Suspended")
    assert claim.instance().key == instance.key
    pool.change(replicas=0, template={"spec": {"mail": None}})

    drop_status(instance)

    claim.nudge().await_phase("Suspended")
    secret.patch(stringData={"smtpHost": "other.lab.test"})
    copy = instance.part("Secret", "copy-mail")
    eventually(lambda: copy.secret_data()["smtpHost"] == "other.lab.test")
    assert instance.locks() == [f"{instance.key} {secret.name}"]

    claim.delete()

    instance.await_gone()
    assert not instance.locks()
