"""A whole tenant's life in a namespace that is `restricted` and has a quota."""

import pytest

from harness.backups import PASSPHRASE, Backups, back_up
from harness.confinement import AMPLE, RESTRICTED, run_cron
from harness.instance_probes import await_condition
from harness.real import REAL
from harness.stocks import MAIL, Stock, login_of, opens, own_key
from harness.traefik import GATEWAY
from harness.waiting import eventually

SEND_MAIL = """require '/var/www/html/lib/base.php';
    $mailer = OCP\\Server::get(OCP\\Mail\\IMailer::class);
    $mail = $mailer->createMessage()->setTo(['anna@example.com'])->setSubject($argv[1]);
    exit(count($mailer->send($mail->setPlainBody('Hello'))));"""


def secrets_in(instance):
    """The values of each Secret in its namespace, but for Helm's revisions."""
    found = instance.kube.list("Secret", instance.namespace, "!owner")
    return [
        instance.kube.at("Secret", each["metadata"]["name"], instance.namespace).secret_data()
        for each in found
    ]


def check_opens_nothing_of(instance, neighbour):
    theirs, ours = secrets_in(neighbour), secrets_in(instance)
    keys = ("password", "secretKey", "smtpPassword")
    passwords = {values[key] for values in theirs for key in keys if key in values}
    assert len(passwords) >= 5  # the admin, PostgreSQL, Redis, S3 and mail
    assert not [each for each in (*passwords, PASSPHRASE) if each in str(ours)]

    logins = [{**login_of(instance), **values} for values in ours if "secretKey" in values]
    assert any(opens(instance.lab, login, login_of(instance)["bucket"]) for login in logins)
    for bucket in (login_of(neighbour)["bucket"], "backups"):
        assert not any(opens(instance.lab, login, bucket) for login in logins)


@pytest.mark.real
@pytest.mark.app_store
@pytest.mark.skipif(not REAL, reason="the stand-in sends no mail")
def test_a_confined_tenant_is_handed_over_served_backed_up_and_upgraded(lab, traefik, world):
    lab.configure({"nextcloud": {"tenants": {"allow": ["ingress.gateway"]}}})
    lab.add("mail")
    buckets, mail = Stock(world), Stock(world)
    for name in ("first", "second", "third"):
        buckets.add(own_key(lab))
        sink = {"smtpHost": "10.200.0.1", "smtpPort": "2525"}
        mail.add({**MAIL, **sink, "smtpName": name, "smtpPassword": world.name("password")})
    template = {
        "profile": Backups(world).profile.name,
        "version": lab.versions[32],
        "database": {"managed": True},
        "redis": {"enabled": True},
        "s3": buckets.field,
        "mail": mail.field,
    }
    pool = world.pool(1, template, instanceNamespace={"labels": RESTRICTED, "resourceQuota": AMPLE})
    (spare,) = pool.await_ready().spares()
    assert (
        RESTRICTED.items()
        <= lab.kube.at("Namespace", spare.namespace).get()["metadata"]["labels"].items()
    )
    assert lab.kube.list("ResourceQuota", spare.namespace)
    pods, host = spare.incarnation(), world.host()

    claim = world.claim(pool, ingress={"host": host})
    tenant = claim.instance()
    pool.change(replicas=0).await_spares(0)
    login = claim.await_ready().login()
    assert (tenant.key, tenant.incarnation()) == (spare.key, pods)

    url = f"https://{host}/remote.php/dav/files/{login['username']}/kept.txt"

    def download():
        traefik.await_status(f"https://{host}/status.php")
        answer = traefik.request("GET", url, login)
        return answer.status, answer.text

    traefik.await_status(f"https://{host}/status.php")
    assert traefik.request("PUT", url, login, "kept").status == 201
    assert tenant.part("Ingress").get() and download() == (200, "kept")

    claim.change(ingress={"gateway": GATEWAY})
    await_condition(claim, "Exposed", "True", "RouteAccepted")
    eventually(lambda: not tenant.part("Ingress").get())
    assert download() == (200, "kept")

    tenant.exec("php", "-r", SEND_MAIL, "--", host)
    (sent,) = [each for each in lab.mails() if each["Subject"] == host]
    assert sent["X-Login"] == login_of(tenant, "mail")["smtpName"]

    run_cron(tenant)
    assert back_up(claim).await_success()["bytes"] > 0

    claim.change(version=lab.versions[33])
    eventually(lambda: claim.status()["version"] == lab.versions[33])
    claim.await_ready()
    assert download() == (200, "kept")

    neighbour = world.claim(pool, namespace=world.new_namespace(), replicas=0)
    neighbour.await_phase("Suspended")
    eventually(lambda: not tenant.part("Secret", "backup").get())
    check_opens_nothing_of(tenant, neighbour.instance())
