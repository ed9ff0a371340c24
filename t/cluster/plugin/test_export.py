"""kubectl nextcloud export: what an archive has and lacks, and that it restores by hand."""

import base64
import gzip
import hashlib
import http.client
import json
import re
import signal
import stat
import tarfile
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import pytest

from harness import servers
from harness.commands import command
from harness.instance_probes import as_web_user, await_condition, sql
from harness.plugin import Plugin, read_until
from harness.real import REAL
from harness.runbook import blocks_of, run_block
from harness.stocks import SHARING_ALLOWED
from harness.waiting import eventually
from harness.world import OPERATOR_NAMESPACE

pytestmark = [pytest.mark.real, pytest.mark.thorough, pytest.mark.sampled("an export")]

MARK = "of-the-host"
AWKWARD = "the tenant's own: \\ ' \" \t\n\\. é 🍞"
NAMES = ("plain.txt", "Bäckerei/" + "long " * 30 + "name.txt", "nextcloud.log", "empty")
HOSTS_SETTINGS = {
    "system": {"support_key": f"system-{MARK}"},
    "apps": {"files": {"licence": f"app-{MARK}"}},
}
FILE_IDS = f"""SELECT fileid, path{", etag" if REAL else ""} FROM *PREFIX*filecache
    WHERE path LIKE 'files/%.txt' ORDER BY fileid"""


def content_of(name):
    return "" if name == "empty" else f"{name} " * 1000


def fill(instance, login):
    assert instance.dav("MKCOL", "Bäckerei", login)[0] == 201
    for name in NAMES:
        assert instance.dav("PUT", name, login, body=content_of(name).encode())[0] == 201


def check_lacks(archive, marks):
    content = archive.read_bytes()
    content = gzip.decompress(content) if archive.suffix == ".gz" else content
    assert b"passwordsalt" in content
    assert [mark for mark in (MARK, *marks) if mark.encode() in content] == []


class ByHand:
    """A server that knows nothing of the operator, set up as the archive's README.txt says."""

    def __init__(self, world, archive, database=None):
        self.lab, self.namespace, self.name = world.lab, world.namespace, world.name("by-hand")
        with tarfile.open(archive) as members:
            version = json.load(members.extractfile("export.json"))["version"]
        image = self.lab.images[int(version.partition(".")[0])]
        container = {"name": "server", "image": image, "command": ["sleep", "3600"]}
        spec = {"containers": [container], "terminationGracePeriodSeconds": 0}
        self.pod = world.kube.create("Pod", self.name, self.namespace, spec=spec)
        eventually(lambda: self.pod.condition("Ready").get("status") == "True")

        plain = archive.with_name("plain.tar")
        with (gzip.open if archive.suffix == ".gz" else open)(archive, "rb") as packed:
            plain.write_bytes(packed.read())
        with plain.open("rb") as members:
            unpack = "cp -a /usr/src/nextcloud/. . && rm -f config/*.php && tar -xf -"
            self.exec("sh", "-c", f"{unpack} && chown -R www-data: .", stdin=members)
        if database:
            self.connect(database)
        self.exec("sh", "-c", "setsid apache2-foreground </dev/null >/tmp/log 2>&1 &")

    def exec(self, *command, **options):
        words = ("exec", "-i", "-n", self.namespace, self.name, "--", *command)
        return self.lab.kubectl(*words, **options)

    def connect(self, database):
        server, client = database
        dump = self.exec("cat", "nextcloud-sqlbkp.bak").stdout
        into = ("exec", "-i", "-n", self.namespace, server.await_ready().name, "--")
        self.lab.kubectl(*into, *client, input=dump)
        login = {f"db{key}": value for key, value in servers.database_login(server.host).items()}
        lines = "".join(f"$CONFIG['{key}'] = '{value}';\n" for key, value in login.items())
        self.exec("tee", "-a", "config/config.php", input=lines)

    def get(self, name, login):
        pair = base64.b64encode(f"{login['username']}:{login['password']}".encode()).decode()
        path = f"/remote.php/dav/files/{login['username']}/{quote(name)}"

        def ask():
            connection = http.client.HTTPConnection(self.pod.status()["podIP"], timeout=90)
            with closing(connection):
                headers = {"Host": "localhost", "Authorization": f"Basic {pair}"}
                connection.request("GET", path, headers=headers)
                response = connection.getresponse()
                return response.status, response.read().decode()

        return eventually(ask, timeout=30)

    def check(self, logins, file_ids):
        for login in logins:
            for name in NAMES:
                assert self.get(name, login) == (200, content_of(name))
        as_web_user(self, "php", "occ", "files:scan", "--all")
        assert sql(self, FILE_IDS) == file_ids
        assert as_web_user(self, "php", "occ", "config:app:get", "files", "motto") == f"{AWKWARD}\n"


def add_user(instance, name):
    login = {"username": name, "password": "a password of their own"}
    words = ("user:add", "--password-from-env", name)
    as_web_user(instance, "env", f"OC_PASS={login['password']}", "php", "occ", *words)
    return login


def add_group_folder(instance):
    """It has a storage of its own. The stand-in lacks that app."""
    instance.occ("app:install", "groupfolders")
    folder = instance.occ("groupfolders:create", "Team")
    instance.occ("groupfolders:group", folder, "admin", "write")
    eventually(lambda: instance.dav("PROPFIND", "Team")[0] == 207)
    assert instance.dav("PUT", "Team/plan.txt", body="ours")[0] == 201


def hosts_template(world):
    """With a login of every kind that a host can put into a tenant's Nextcloud."""

    def secret(values):
        return world.secret(values, namespace=OPERATOR_NAMESPACE).name

    def reference(purpose):
        return {"name": secret({"it": f"{purpose}-{MARK}"}), "key": "it"}

    mail = dict.fromkeys(("fromAddress", "domain", "smtpHost", "smtpName", "smtpPassword"), MARK)
    config = f"<?php $CONFIG = ['in_a_file' => 'file-{MARK}'];"
    talk = {
        "turnServers": [{"server": "turn.test:3478"}],
        "turnSecretRef": reference("turn"),
        "signalingServers": [{"server": "wss://talk.test"}],
        "signalingSecretRef": reference("signaling"),
    }
    return {
        "database": {"managed": True},
        "redis": {"enabled": True},
        "mail": {"credentialsSecret": secret(mail)},
        "s3": {"credentialsSecret": secret(servers.bucket_login(world.lab))},
        "oidc": {
            "clientId": "cloud",
            "discoveryUri": "https://id.test/",
            "clientSecretRef": reference("oidc"),
        },
        "apps": {"spreed": talk},
        "settings": HOSTS_SETTINGS,
        "helm": {"values": {"nextcloud": {"configs": {"host.config.php": config}}}},
    }


@pytest.mark.app_store
def test_the_runbook_takes_a_tenant_out_of_s3_without_a_login_of_the_host(lab, world, tmp_path):
    lab.configure(SHARING_ALLOWED)
    pool = world.pool(0, hosts_template(world))
    claim = world.claim(pool, name="files", settings={"apps": {"files": {"motto": AWKWARD}}})
    instance = claim.await_ready().instance()
    await_condition(instance, "OidcConfigured", "True", "ProviderSet")
    # Nextcloud stores a digest in place of the id of so long an account's storage.
    logins = [claim.login(), add_user(instance, "a" * 64)]
    for login in logins:
        fill(instance, login)
    digest = hashlib.md5(f"object::user:{logins[1]['username']}".encode()).hexdigest()
    assert sql(instance, "SELECT id FROM *PREFIX*storages WHERE id = ?", digest)
    if REAL:
        add_group_folder(instance)
    file_ids = sql(instance, FILE_IDS)
    (provider,) = sql(instance, "SELECT client_secret FROM *PREFIX*user_oidc_providers")
    assert MARK in instance.occ("config:app:get", "spreed", "turn_servers")
    marks = [provider["client_secret"], servers.S3_LOGIN["secretKey"], "10.200.0.1", "amazon::"]
    for part in ("postgresql", "redis"):
        marks += [instance.part("Secret", part).secret_data()["password"]]

    page = blocks_of("moving.md")
    first = next(index for index, block in enumerate(page) if '"replicas": 0' in block)
    suspend, *export = (
        f"cd {tmp_path}\n{block}".replace("-n bakery", f"-n {world.namespace}")
        for block in page[first : first + 3]
    )
    run_block(lab, suspend)
    # No occ applies this any more, so the database keeps the host's value.
    claim.change(settings={"apps": {"spreed": {"turn_servers": "mine"}}})
    run_block(lab, "".join(export))

    archive = tmp_path / "bakery.tar.gz"
    check_lacks(archive, marks)
    assert stat.S_IMODE(archive.stat().st_mode) == 0o600
    with tarfile.open(archive) as members:
        names = members.getnames()
    assert (names[0], names[-1]) == ("export.json", "SHA256SUMS")
    facts = json.loads((tmp_path / "bakery/export.json").read_text())
    codes = [facts["apps"][app]["code"] for app in ("files", "spreed")]
    assert (facts["format"], facts["database"], codes) == (1, "postgresql", ["shipped", "custom"])
    eventually(lambda: not world.kube.list("Pod", instance.namespace))

    psql = ("psql", "-q", "-U", "cloud", "-v", "ON_ERROR_STOP=1", "files")
    restored = ByHand(world, archive, (servers.postgresql(world, "secret"), psql))
    restored.check(logins, file_ids)
    assert not REAL or restored.get("Team/plan.txt", logins[0]) == (200, "ours")
    kept = sql(restored, "SELECT identifier, client_secret FROM *PREFIX*user_oidc_providers")
    assert kept == [{"identifier": "oidc", "client_secret": ""}]


def test_a_mysql_tenant_restores_by_hand_and_a_lost_object_is_named(lab, world, tmp_path):
    ours, theirs = servers.mysql(world, f"mysql-{MARK}"), servers.mysql(world, "secret")
    login = world.secret(servers.database_login(ours.await_ready().host, f"mysql-{MARK}"))
    instance = world.instance(
        database={"type": "mysql", "credentialsSecret": login.name},
        s3={"credentialsSecret": world.secret(servers.bucket_login(lab)).name},
        settings=HOSTS_SETTINGS,
    ).await_ready()
    fill(instance, instance.login())
    instance.occ("config:app:set", "files", "motto", f"--value={AWKWARD}")
    assert instance.dav("PUT", "lost.txt", body="lost")[0] == 201
    file_ids = sql(instance, FILE_IDS)
    lost = next(row["fileid"] for row in file_ids if row["path"] == "files/lost.txt")
    servers.rclone(lab, "deletefile", f":s3:objects/{instance.key}/urn:oid:{lost}")
    plugin, archive = Plugin(lab, "-n", world.namespace), tmp_path / "out.tar"

    refused = plugin("export", instance.name, archive, exits=1).stderr
    assert re.search("files/lost.txt; .*--skip-missing", refused)
    assert (list(tmp_path.iterdir()), instance.dav("PROPFIND")[0]) == ([], 207)
    assert "files/lost.txt" in plugin("export", instance.name, archive, "--skip-missing").stderr

    check_lacks(archive, [ours.host, servers.S3_LOGIN["secretKey"]])
    client = ("mariadb", "--user=cloud", "--password=secret", "files")
    ByHand(world, archive, (theirs, client)).check(
        [instance.login()], [row for row in file_ids if row["fileid"] != lost]
    )


def peak_memory(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+) kB", status)[1]) << 10


def operation_of(instance):
    return instance.part("ConfigMap", "record").get()["data"].get("operation")


def test_an_export_pauses_users_streams_and_can_be_cut_off(lab, world, tmp_path):
    instance = world.instance(settings=HOSTS_SETTINGS).await_ready()
    login = instance.login()
    fill(instance, login)
    instance.occ("config:app:set", "files", "motto", f"--value={AWKWARD}")
    file_ids, pods, large = sql(instance, FILE_IDS), instance.incarnation(), 200 << 20
    home = f"data/{login['username']}"
    odd = (
        f"""printf odd >"$(printf '{home}/not\\377utf\\\\8\\n.')"; ln -s /etc/passwd {home}/link"""
    )
    as_web_user(
        instance,
        "sh",
        "-c",
        f"{odd}; echo {MARK} | tee data/nextcloud.log.2.gz >>data/nextcloud.log",
    )
    as_web_user(instance, "dd", "if=/dev/null", f"of={home}/large", "bs=1", f"seek={large}")
    plugin, archive = Plugin(lab, "-n", world.namespace), tmp_path / "out.tar"
    without_quarantine = plugin.environment["ASAN_OPTIONS"] + ":quarantine_size_mb=1"

    # An export whose output nobody reads stays in the middle of its work.
    with plugin.but(ASAN_OPTIONS=without_quarantine).started("export", instance.name, "-") as first:
        assert len(first.stdout.buffer.read(large * 3 // 4)) == large * 3 // 4
        assert peak_memory(first) < large // 3
        assert instance.dav("PUT", "meanwhile.txt", body="refused")[0] == 503
        occ = command(instance, "status")
        occ.await_pending("WaitingForOperation")
        with plugin.started("export", instance.name, archive) as second:
            read_until(second.stderr, "waiting for the export")
            second.send_signal(signal.SIGINT)
            assert second.wait() == 130
        first.send_signal(signal.SIGINT)
        assert first.wait() == 130
    assert (instance.dav("PROPFIND")[0], operation_of(instance)) == (207, None)
    assert list(tmp_path.iterdir()) == []
    occ.await_end("Succeeded")
    readers = ("sh", "-c", "grep -l 'For php -[r]' /proc/[0-9]*/cmdline; true")
    eventually(lambda: not instance.exec(*readers).stdout, timeout=15)

    instance.exec("rm", f"{home}/large")
    instance.exec("ln", "-s", "/etc", "data/bob")
    assert "data/bob is a link" in plugin("export", instance.name, archive, exits=1).stderr
    instance.exec("rm", "data/bob")
    archive.with_suffix(".tar.part").write_text("what a killed run has left")
    done = plugin("export", instance.name, archive)
    assert f"Left out {home}/link" in done.stderr
    assert done.stdout.endswith("; 1 left out\n")
    assert "exists already" in plugin("export", instance.name, archive, exits=1).stderr
    assert (list(tmp_path.iterdir()), instance.incarnation()) == ([archive], pods)
    check_lacks(archive, ["root:x:0"])
    restored = ByHand(world, archive)
    restored.exec("sha256sum", "--check", "--quiet", "--strict", "SHA256SUMS")
    assert restored.exec("sh", "-c", f"cat {home}/not* && rm {home}/not*").stdout == "odd"
    restored.check([login], file_ids)

    as_web_user(instance, "dd", "if=/dev/null", f"of={home}/large", "bs=1", f"seek={large}")
    with plugin.started("export", instance.name, "-") as killed:
        assert killed.stdout.buffer.read(1 << 20)
        assert instance.dav("PROPFIND")[0] == 503
    eventually(lambda: instance.dav("PROPFIND")[0] == 207, timeout=30)
    instance.part("ConfigMap", "record").patch(data={"operation": None})
