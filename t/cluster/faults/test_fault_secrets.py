"""Marked passwords are planted everywhere, and turn up nowhere but in Secrets."""

import base64
import contextlib
import json
import urllib.parse

import pytest

from harness import servers
from harness.backups import Backups, back_up, restore
from harness.catalogue import Catalogue, Repository, install_each
from harness.chart_servers import Registry, Ssh, basic
from harness.commands import command
from harness.faults.leaks import LeakScanner, Marks
from harness.instance_probes import await_condition
from harness.stocks import Stock, own_key
from harness.volume_faults import Volume
from harness.waiting import eventually
from harness.world import OPERATOR_NAMESPACE

REPEAT_INPUT = "echo 'refused: ', getenv('OC_PASS'), $GLOBALS['call']['input'] ?? ''; exit(1);"

# A message keeps only the end of a complaint, so this repeats the input from the password on.
REPEAT_MAIL_PASSWORD = """if ($rest = strstr($GLOBALS['call']['input'], 'mail_smtppassword')) {
    echo substr($rest, 0, 200); exit(1); }"""


@pytest.fixture
def marks(daemon):
    made = Marks()
    made.add("the operator's token", daemon.token[-40:])
    return made


@pytest.fixture
def scanner(daemon, proxy, daemon_world):
    with contextlib.closing(LeakScanner(daemon, proxy)) as made:
        daemon.start(programs=made.programs)
        yield made


@pytest.fixture
def daemon_catalogue(daemon, daemon_world, scanner, tmp_path):
    made = Catalogue(daemon.lab, daemon_world, tmp_path)
    yield made
    made.clear()


def note_generated(marks, kube):
    for secret in kube.list("Secret", labels="k8s.bnerd.com/instance"):
        name = secret["metadata"]["name"]
        if name.endswith(("-initial-admin", "-postgresql", "-redis")):
            marks.add(name, base64.b64decode(secret["data"]["password"]).decode())


def test_fault_no_secret_of_an_instance_leaks(daemon_world, marks, scanner, figure):
    def password(purpose):
        return f"{marks.new(purpose)} /?='"

    def reference(purpose):
        return {"name": daemon_world.secret({"it": f'"{password(purpose)}'}).name, "key": "it"}

    for_database, for_redis = password("database"), password("Redis")
    postgresql, redis = (
        servers.postgresql(daemon_world, for_database),
        servers.redis(daemon_world, for_redis),
    )
    sender = {"fromAddress": "cloud", "domain": "example.com", "smtpHost": "smtp.lab.test"}
    bucket = own_key(daemon_world.lab)
    marks.add("S3", bucket["secretKey"])
    pull = {"auths": {"lab.test": {"password": marks.new("image pull")}}}
    mail, s3, registry = (
        daemon_world.secret(values, namespace=OPERATOR_NAMESPACE)
        for values in (
            {**sender, "smtpName": "me", "smtpPassword": password("SMTP")},
            {
                **bucket,
                "accessKey": marks.new("refused S3 access"),
                "secretKey": password("refused S3"),
            },
            {".dockerconfigjson": json.dumps(pull)},
        )
    )
    stock = Stock(daemon_world)
    s3.patch(metadata={"labels": stock.labels})
    template = {
        "database": {"managed": True},
        "redis": {"enabled": True},
        "mail": {"credentialsSecret": mail.name},
        "s3": stock.field,
        "image": {"pullSecrets": [registry.name]},
    }
    pool = daemon_world.pool(0, template)
    admin = daemon_world.secret({"username": "ada", "password": password("admin")})
    tls = daemon_world.secret({"tls.crt": "certificate", "tls.key": password("TLS key")})
    oidc = reference("OIDC")
    claim = daemon_world.claim(
        pool,
        admin={"credentialsSecret": admin.name},
        ingress={"host": daemon_world.host(), "tls": {"secretName": tls.name}},
        oidc={"clientId": "cloud", "discoveryUri": "https://id.test/", "clientSecretRef": oidc},
        apps={
            "spreed": {
                "turnServers": [{"server": "turn.test:3478"}],
                "turnSecretRef": reference("TURN"),
                "signalingServers": [{"server": "wss://talk.test"}],
                "signalingSecretRef": reference("signaling"),
            }
        },
    )
    cache = daemon_world.secret(
        {"host": redis.await_ready().host, "port": "6380", "password": for_redis}
    )
    login = daemon_world.secret(servers.database_login(postgresql.await_ready().host, for_database))
    external = daemon_world.instance(
        database={"type": "postgresql", "credentialsSecret": login.name},
        redis={"credentialsSecret": cache.name},
    )
    claim.await_failure("BucketUnreachable")
    s3.patch(stringData=bucket)
    instance = claim.await_ready().instance()
    assert instance.config()["mail_smtppassword"] == mail.secret_data()["smtpPassword"]
    note_generated(marks, daemon_world.kube)

    # A server turns a login down, and the operator and the API server each refuse a value.
    external.await_ready()
    postgresql.exec("psql", "-U", "cloud", "-d", "files", "-c", "alter user cloud password 'new'")
    external.nudge()
    eventually(lambda: "authentication failed" in external.condition("Configured")["message"])
    cache.patch(stringData={"password": f"{marks.new('unusable Redis')}#"})
    external.await_failure("SecretInvalid")
    registry.patch(stringData={".dockerconfigjson": marks.new("garbled image pull")})
    claim.await_failure("Rejected")
    registry.patch(stringData={".dockerconfigjson": json.dumps(pull)})

    # occ refuses each secret that it is given, and repeats it in its complaint.
    volume = Volume(instance)
    volume.before("user:add", REPEAT_INPUT)
    admin.patch(stringData={"password": password("refused admin")})
    assert "refused: " in claim.await_failure("AdminRejected")
    volume.before("user_oidc:provider", REPEAT_INPUT)
    daemon_world.kube.at("Secret", oidc["name"], daemon_world.namespace).patch(
        stringData={"it": password("refused OIDC")}
    )
    assert "refused: " in await_condition(claim, "OidcConfigured", "False", "ProviderNotSet")
    volume.before("settings", REPEAT_INPUT)
    claim.nudge().await_failure("SettingsRejected")
    volume.before("settings", REPEAT_MAIL_PASSWORD)
    claim.change(apps=None, settings=None)
    eventually(lambda: "mail_smtppassword" in instance.condition("Configured")["message"])

    assert not marks.found_in(scanner.places())
    figure(f"secrets: {len(marks.purposes)} marks of instances")


def test_fault_no_key_to_the_backups_leaks(daemon_world, proxy, marks, scanner, figure):
    backups = Backups(daemon_world, {"database": {"type": "postgresql"}})
    keys = backups.secret.secret_data()
    marks.add("bucket", keys["secretKey"])
    first, second = (f"{marks.new(f'{each} passphrase')} /?='" for each in ("first", "second"))
    refused = {"accessKey": marks.new("refused access"), "secretKey": marks.new("refused bucket")}
    backups.secret.patch(stringData={**refused, "password": first})
    instance = daemon_world.instance(profile=backups.profile.name)

    await_condition(instance, "BackupsHealthy", "False", "BucketUnreachable")
    backups.secret.patch(stringData={**keys, "password": first})
    back_up(instance).await_success()
    backups.secret.patch(stringData={"password": second})
    await_condition(instance, "BackupsHealthy", "False", "WrongPassphrase")
    backups.secret.patch(stringData={"previousPassword": first})
    restore(instance, skipSafetyBackup=True).await_success()

    note_generated(marks, daemon_world.kube)
    marks.add("the role that the install made", instance.config()["dbpassword"])
    for each, passphrase in (("first", first), ("second", second)):
        marks.add(
            f"{each} repository", backups.environment(instance, passphrase)["RESTIC_PASSWORD"]
        )
    places = scanner.places()
    assert '{"snapshot":' in places["logs of Jobs"]
    assert not marks.found_in(places)
    # The Job's Secret has what is derived from a passphrase, and no Secret has the passphrase.
    written = b"\n".join(each.body for each in proxy.seen("/secrets")).decode(errors="replace")
    in_secrets = {purpose for purpose, _ in marks.found_in({"Secrets": written})}
    assert {"first repository", "second repository", "bucket"} <= in_secrets
    assert not {"first passphrase", "second passphrase"} & in_secrets
    figure(f"secrets: {len(marks.purposes)} marks of backups")


def test_fault_no_login_for_a_chart_leaks(daemon_catalogue, marks, scanner, figure):
    good, token = f"{marks.new('chart')} /?='", marks.new("git token")
    server = daemon_catalogue.serve(logins=[basic("reader", good), f"Bearer {token}"])
    server.repeats_logins = True
    repository = Repository(server)
    repository.commit()
    ssh = daemon_catalogue.keep(Ssh(server.folder, daemon_catalogue.folder / "keys"))
    marks.add("ssh key", ssh.private_key.splitlines()[4][:40])
    registry = daemon_catalogue.keep(Registry(daemon_catalogue.folder / "registry", "reader", good))

    def helm(url=server.url, **secret):
        return daemon_catalogue.source(
            url=url, plainHTTP=True, credentials=daemon_catalogue.credentials(**secret)
        )

    def git(method, url=server.url, **secret):
        references = {"method": method, **daemon_catalogue.credentials(**secret)}
        references.pop("known_hosts", None)
        return repository.source(remote=f"{url}/charts.git", credentials=references)

    def wrong(purpose):
        return {"username": "reader", "password": marks.new(f"wrong {purpose}")}

    docker = {"auths": {server.address: {"auth": basic(*wrong("Docker").values()).split()[1]}}}
    hosts = ssh.known_hosts(ssh.host_key)
    working = install_each(
        daemon_catalogue,
        helm(username="reader", password=good),
        git("password", username="reader", password=good),
        git("token", token=token),
        git("ssh-key", ssh.url, sshKey=ssh.private_key, known_hosts=hosts),
    )
    failing = install_each(
        daemon_catalogue,
        helm(**wrong("repository")),
        helm(f"oci://{registry.address}/charts", **wrong("registry")),
        helm(f"oci://{server.address}/charts", registryConfigFile=json.dumps(docker)),
        helm(registryConfigFile=f"{{{marks.new('garbled Docker')}"),
        git("password", **wrong("git")),
        git("token", token=marks.new("wrong git token")),
        git("token", token=f"{marks.new('garbled git token')}\n[core]"),
        git("ssh-key", ssh.url, sshKey=marks.new("garbled ssh key"), known_hosts=hosts),
    )
    for app in working:
        app.await_ready()
    complaints = [app.await_no_source("") for app in failing]

    assert any("is not welcome" in each for each in complaints)
    assert not marks.found_in(scanner.places())
    figure(f"secrets: {len(marks.purposes)} marks of charts")


def test_fault_no_secret_leaks_when_the_start_is_refused(daemon, marks):
    daemon.log_in({"token": marks.new("wrong token")})
    daemon.refusal()
    daemon.log_in({"token": f"{marks.new('garbled token')} x"})
    daemon.refusal()
    daemon.log_in({"client-certificate-data": "", "client-key-data": marks.new("garbled key")})
    daemon.refusal()
    daemon.log_in(cluster={"server": f"https://me:{marks.new('server')}@127.0.0.1:6443 x"})
    daemon.refusal()
    daemon.kubeconfig.write_text(f'users: [{{token: "{marks.new("in bad YAML")}')
    daemon.refusal()
    plugin = daemon.script("plugin", f"echo {marks.new('from a plugin')}")
    daemon.log_in({"exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": plugin}})
    daemon.refusal()
    daemon.log_in()
    url = f"https://me:{marks.new('in the configuration')}@charts.test"
    daemon.configure(nextcloud={"chart": {"repository": url}})
    daemon.refusal()

    assert not marks.found_in({"log": daemon.log_file.read_text()})


def test_fault_the_scan_finds_a_planted_leak(daemon_world, daemon_catalogue, marks, scanner):
    """A command's name and arguments and a chart's name are no secrets, and are not hidden."""
    instance = daemon_world.instance()
    daemon_catalogue.install(
        daemon_catalogue.define(daemon_catalogue.source(chartName=marks.new("name")))
    ).await_no_source("")
    encoded = basic("me", marks.new("argument"))
    entry = ["config:system:set", "a", f"--value={encoded}"]
    command(instance, entry, name=marks.new("title")).await_end("Succeeded")

    # The title is in a shell's arguments for a moment, in which the scan may or may not look.
    assert set(marks.found_in(scanner.places())) - {("title", "argv")} == {
        *(("name", place) for place in ("log", "objects", "writes", "argv")),
        *(("argument", place) for place in ("objects", "writes")),
        *(("title", place) for place in ("log", "objects", "writes", "audit log")),
    }
    mark = marks.new("disguised")
    for start in ("", "a", "ab"):
        in_base64 = base64.b64encode(f"{start}{mark}?".encode()).decode()
        escaped = "".join(f"%{byte:02X}" for byte in in_base64.encode())
        for text in (in_base64, escaped, urllib.parse.quote(f"{start} {mark}")):
            assert set(marks.found_in({"text": text})) == {("disguised", "text")}
