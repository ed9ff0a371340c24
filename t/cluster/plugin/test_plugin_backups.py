"""kubectl nextcloud backup, backups and restore, and the commands that docs/backups.md shows."""

import os
import re
import signal

import pytest
import yaml

from harness.backups import NEVER, Backups, Request, await_idle
from harness.lab import CHECKOUT
from harness.plugin import Plugin, grant, read_until
from harness.servers import S3_LOGIN, bucket_login
from harness.waiting import TIMEOUT, eventually
from harness.world import OPERATOR_NAMESPACE

pytestmark = [pytest.mark.thorough, pytest.mark.sampled("a backup's verbs")]


def doctor_on_backups(lab, exits=0):
    (found,) = (
        each
        for each in Plugin(lab).json("doctor", exits=exits)["checks"]
        if each["name"] == "backups"
    )
    return f"{found['result']}: {found['message']}"


def may_create(lab, user, resource, namespace):
    asked = ("auth", "can-i", "create", resource, "-n", namespace, "--as", user)
    return lab.kubectl(*asked, check=False).returncode == 0


def test_a_tenant_backs_up_restores_and_undoes_that(lab, world):
    backups = Backups(world)
    claim = world.claim(world.pool(0, {"profile": backups.profile.name}), name="files")
    instance = claim.await_ready().instance()
    tenant = Plugin(lab, "-n", world.namespace, "--as=ada")
    grant(world, "ada", "nextcloud-tenant")
    eventually(lambda: "none yet; next due" in tenant("backups", "files").stderr)
    assert f"warning: none yet for {claim.key}" in doctor_on_backups(lab)
    assert "lists no backup" in tenant("restore", "files", "--yes", exits=1).stderr
    assert "the role nextcloud-tenant-backups" in tenant("backup", "files", exits=1).stderr

    grant(world, "ada", "nextcloud-tenant-backups")
    instance.store_data()
    eventually(lambda: may_create(lab, "ada", "nextcloudbackups", world.namespace))
    shown = tenant.on_terminal("backup", "files")
    assert re.search(r"\[[= ]{30}\] +\d+%", shown), shown
    first = re.search(r"backed up as (\w{8}): [\d.]+ \wiB, .* paused for \d+s", shown)[1]
    row = tenant("backups", "files", "--no-headers").stdout.split()
    assert (row[0], row[3], row[-1]) == (first, lab.versions[33], "request")
    assert re.search(r" \d+s +\d+[sm]\n", tenant("list").stdout)
    assert re.search(r"Backups: +last \d+s ago", tenant("status", "files").stdout)
    assert doctor_on_backups(lab).startswith("ok: every tenant")

    assert instance.dav("DELETE", "kept.txt")[0] == 204
    check_that_nothing_is_restored_unasked(world, tenant, first)
    shown = tenant.on_terminal("restore", "files", typed="y\n")
    assert f"is restored to the backup {first}" in shown
    instance.check_data()
    (ordered,) = lab.kube.list("NextcloudRestore", world.namespace)
    assert ordered["spec"]["snapshot"] == first

    undo = re.search(r"To undo it: kubectl nextcloud ([-\w ]+)", shown)[1].split()
    undone = tenant(*undo, "--yes", "--skip-safety-backup", "-o", "yaml")
    assert "impossible" in undone.stderr
    assert "Running: " in undone.stderr
    assert "\r" not in undone.stderr
    report = yaml.safe_load(undone.stdout)
    assert (report["snapshot"], report.get("safetySnapshot")) == (undo[-1], None)
    assert instance.dav("GET", "kept.txt")[0] == 404
    assert tenant("backups", "files", "-o", "name").stdout.split() == [undo[-1], first]

    check_an_interruption_and_a_failure(lab, tenant, backups, claim)


def check_that_nothing_is_restored_unasked(world, tenant, snapshot):
    assert "the role nextcloud-tenant-restores" in tenant("restore", "files", exits=1).stderr
    grant(world, "ada", "nextcloud-tenant-restores")
    assert "no snapshot 0123abcd" in tenant("restore", "files", "0123abcd", "-y", exits=1).stderr
    refused = eventually(lambda: tenant("restore", "files", exits=2)).stderr
    for part in (snapshot, "all changes of the last", "safety backup", "give --yes"):
        assert part in refused
    assert "you did not answer yes" in tenant.on_terminal("restore", "files", typed="\n")
    assert not world.kube.list("NextcloudRestore", world.namespace)


def check_an_interruption_and_a_failure(lab, tenant, backups, claim):
    lab.stop_operator()
    backups.change(bucket="mistyped")
    with tenant.started("backup", "files") as running:
        name = re.search(r"/(\S+) created", read_until(running.stderr, "Pending: "))[1]
        running.send_signal(signal.SIGINT)
        assert f"goes on: see kubectl -n {claim.namespace} get" in running.stderr.read()
        assert running.wait(TIMEOUT) == 130
    lab.start_operator()
    left = lab.kube.at("NextcloudBackup", name, claim.namespace)
    eventually(lambda: left.condition("Complete").get("status") == "True")

    eventually(lambda: claim.condition("BackupsHealthy")["status"] == "False")
    assert "the bucket does not exist" in tenant("backup", "files", exits=3).stderr
    assert ", failing" in tenant("list").stdout
    assert f"failed: failing for {claim.key} (BucketUnreachable)" in doctor_on_backups(lab, exits=3)


def blocks(language):
    page = (CHECKOUT / "docs/backups.md").read_text()
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", page)


def test_the_manuals_commands_switch_backups_on_and_open_them(lab, world, tmp_path):
    make_secret, open_with_restic, open_with_rclone = blocks("sh")
    profile, *requests = map(yaml.safe_load, blocks("yaml"))
    given = {"ENDPOINT": S3_LOGIN["endpoint"], "BUCKET": "backups", "HOME": str(tmp_path)}
    given |= {"ACCESS_KEY": S3_LOGIN["accessKey"], "SECRET_KEY": S3_LOGIN["secretKey"]}

    def shell(*scripts, **more):
        script = "".join((f"cd {tmp_path}\n", *scripts))
        lab.run("bash", "-euo", "pipefail", "-c", script, env={**os.environ, **given, **more})

    def carry_out(manifest):
        made = Request(lab.kube, manifest["kind"], manifest["metadata"]["name"], world.namespace)
        lab.kube.create(made.kind, made.name, made.namespace, spec=manifest["spec"])
        made.await_success()

    objects = world.secret(bucket_login(lab))
    world.cluster_objects.append(lab.kube.at("Secret", "backups", OPERATOR_NAMESPACE))
    shell(make_secret)
    defaults = profile["spec"]["defaults"]
    defaults["backups"]["data"] |= {"endpoint": S3_LOGIN["endpoint"], "schedule": NEVER}
    ours = world.profile(defaults).name
    on_volume = world.claim(world.pool(0, {"profile": ours}), name="files")
    in_s3 = world.instance(profile=ours, s3={"credentialsSecret": objects.name})
    instance = on_volume.await_ready().instance()
    for each in (instance, in_s3.await_ready()):
        each.store_data()

    plugin = Plugin(lab, "-n", world.namespace)
    assert plugin.json("backup", in_s3.name)["bytes"] > 0
    for each in requests:
        carry_out(each)
    instance.check_data()

    await_idle(instance)
    shell(open_with_restic, REPOSITORY=plugin.json("backups", "files")["repository"])
    login, content = instance.stored
    assert (tmp_path / f"restored/data/{login['username']}/files/kept.txt").read_text() == content
    assert (tmp_path / "restored/database/dump.db").read_bytes().startswith(b"SQLite")
    assert "instanceid" in (tmp_path / "restored/config/config.php").read_text()

    await_idle(in_s3)
    shell(open_with_restic, open_with_rclone, REPOSITORY=in_s3.status()["backups"]["repository"])
    copied = [each.read_bytes() for each in (tmp_path / "restored/objects").rglob("*urn*")]
    assert in_s3.stored[1].encode() in copied
