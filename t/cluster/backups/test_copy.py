"""A copy has its source's data and nothing else of it, and a test copy sends nothing out."""

import contextlib
import socketserver
import threading

import pytest

from harness import servers
from harness.backup_faults import psql
from harness.backups import Backups, await_idle, back_up, restore, snapshots
from harness.busy_user import NO_RATE_LIMIT, BusyUser
from harness.instance_probes import enabled_apps, sql
from harness.real import REAL
from harness.runbook import blocks_of, run_block
from harness.volume_faults import Volume
from harness.waiting import eventually
from harness.world import OPERATOR_NAMESPACE, Claim

pytestmark = [pytest.mark.real, pytest.mark.thorough, pytest.mark.sampled("a copy")]

FEDERATION = "SELECT configvalue FROM *PREFIX*appconfig WHERE configkey = ?"


@contextlib.contextmanager
def mail_server():
    """Gives the values of a Secret for it, and the list of those who have connected."""
    callers = []

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            callers.append(self.client_address[0])
            self.wfile.write(b"554 nobody is here\r\n")

    with socketserver.ThreadingTCPServer(("10.200.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        host, port = server.server_address
        try:
            sender = {"fromAddress": "cloud", "domain": "example.com"}
            yield {**sender, "smtpHost": host, "smtpPort": str(port)}, callers
        finally:
            server.shutdown()


def send_mail(instance, user):
    instance.occ("user:setting", user, "settings", "email", "somebody@example.com")
    instance.occ("user:welcome", user, check=False)


def listing(lab, path):
    return sorted(servers.rclone(lab, "lsf", "-R", "--files-only", "--format=pst", path).split())


def allow_profile(world, backups):
    world.lab.configure({"nextcloud": {"tenants": {"profiles": [backups.profile.name]}}})


def test_a_test_copy_is_upgraded_and_used_and_leaves_its_source_unchanged(lab, world):
    make, upgrade, delete = blocks_of("copies.md")
    with mail_server() as (mail, callers):
        defaults = {
            "version": 32,
            "database": {"managed": True},
            "redis": {"enabled": True},
            "mail": {"credentialsSecret": world.secret(mail, namespace=OPERATOR_NAMESPACE).name},
            "apps": {"custom": {"files_external": {}}},
            "settings": NO_RATE_LIMIT,
        }
        backups = Backups(world, defaults)
        allow_profile(world, backups)
        claim = world.claim(profile=backups.profile.name, ingress={"host": world.host()})
        source = claim.await_ready().instance()
        user, login = BusyUser(source), source.login()
        for _ in range(12):
            user.act()
        if REAL:
            send_mail(source, login["username"])
            assert callers
        names = {"NAMESPACE": claim.namespace, "NAME": claim.name, "PROFILE": backups.profile.name}
        pods, config, mails = source.incarnation(), source.config(), len(callers)

        shown = run_block(lab, make, **names)

        await_idle(source)
        repository = f":s3:backups/{claim.status()['backups']['repository']}/"
        stored = listing(lab, repository)
        trial = Claim(lab, "trial", claim.namespace)
        copy = trial.instance()
        assert trial.login()["password"] in shown
        assert copy.dav("PROPFIND", login=trial.login())[0] == 207
        assert trial.status()["version"] == lab.versions[32]
        assert not copy.part("CronJob", "cron").get() and source.part("CronJob", "cron").get()
        assert "files_external" in set(enabled_apps(source)) - set(enabled_apps(copy))
        for key, value in (("backgroundjobs_mode", "none"), ("lookupServerEnabled", "no")):
            assert sql(copy, FEDERATION, key) == [{"configvalue": value}]
        own = copy.config()
        assert (own["mail_smtpmode"], own.get("data-fingerprint", "")) == ("null", "")
        assert own["dbhost"].startswith(copy.name) and own["redis"]["host"].startswith(copy.name)
        assert own["dbpassword"] != config["dbpassword"]
        assert (own["instanceid"], own["secret"]) == (config["instanceid"], config["secret"])
        hosts = (f"trial.{claim.namespace}.example", claim.get()["spec"]["ingress"]["host"])
        assert [copy.dav("PROPFIND", host=each)[0] for each in hosts] == [207, 400]

        run_block(lab, upgrade, **names, VERSION="33")

        assert trial.status()["version"] == lab.versions[33]
        holdings, address = user.holdings, user.address
        user.address = copy.part("Service").get()["spec"]["clusterIP"]
        user.check_restored(holdings)
        for _ in range(12):
            user.act()
        if REAL:
            send_mail(copy, login["username"])
        assert copy.config()["mail_smtpmode"] == "null" and len(callers) == mails
        assert [each["reason"] for each in snapshots(trial)] == ["upgrade"]

        run_block(lab, delete, **names)

    copy.await_erased()
    user.address = address
    user.check_restored(holdings)
    assert (source.incarnation(), source.config()) == (pods, config)
    assert listing(lab, repository) == stored
    assert psql(source, "SELECT count(*) FROM oc_users") == "1"


def test_a_copy_has_objects_of_its_own_in_any_bucket_and_can_be_restored(lab, world):
    bucket = world.name("other")
    s3, backups = (
        {"credentialsSecret": world.secret(servers.bucket_login(lab)).name},
        Backups(world),
    )
    source = world.instance(profile=backups.profile.name, s3=s3).await_ready()
    source.store_data()
    back_up(source).await_success()
    origin = {"repository": source.status()["backups"]["repository"]}
    objects = listing(lab, f":s3:objects/{source.key}/")

    copy = world.instance(profile=backups.profile.name, restoreFrom=origin, s3={"enabled": False})
    assert "has its files in S3" in copy.await_failure("SourceDoesNotFit")
    copy.change(s3={**s3, "enabled": True, "bucket": bucket}).await_ready()

    copy.stored = source.stored
    copy.check_data()
    assert copy.config()["data-fingerprint"]
    roots = sql(copy, "SELECT id FROM *PREFIX*storages WHERE id LIKE 'object::store:%'")
    assert roots == [{"id": f"object::store:amazon::{bucket}"}]
    assert copy.status()["objectPrefix"] == f"{copy.key}/"
    back_up(copy).await_success()
    assert copy.dav("DELETE", "kept.txt", source.stored[0])[0] == 204
    restore(copy, skipSafetyBackup=True).await_success()
    copy.check_data()
    assert copy.status()["backups"]["repository"].startswith(f"{copy.key}-")
    assert listing(lab, f":s3:objects/{source.key}/") == objects


def test_no_copy_is_made_from_what_is_missing_or_somebody_elses(lab, world):
    server = servers.postgresql(world, "secret").await_ready()
    login = world.secret(servers.database_login(server.host))
    database = {"type": "postgresql", "credentialsSecret": login.name}
    backups = Backups(world)
    allow_profile(world, backups)
    claim = world.claim(profile=backups.profile.name, database=database)
    source = claim.await_ready().instance()
    source.store_data()
    path = eventually(lambda: snapshots(claim) == [] and claim.status()["backups"]["repository"])

    def copy(origin, **spec):
        return world.claim(profile=backups.profile.name, restoreFrom=origin, **spec)

    stranger = world.new_namespace()
    by_name = copy({"nextcloud": claim.name}, namespace=stranger)
    by_path = copy({"repository": path}, namespace=stranger)
    mistyped = copy({"repository": f"{claim.key}-{'a' * 12}"})
    shares_database = copy({"nextcloud": claim.name}, database=database)
    early = copy({"nextcloud": claim.name})

    assert f"has no Nextcloud {claim.name}" in by_name.await_failure("SourceNotFound")
    assert "is not of the namespace" in by_path.await_failure("FieldNotAllowed")
    assert "does not exist" in mistyped.await_failure("SnapshotNotFound")
    assert not listing(lab, f":s3:backups/{claim.key}-{'a' * 12}/")
    shares_database.await_failure("DatabaseTaken")
    assert "has no backup" in early.await_failure("SnapshotNotFound")
    for each in (by_name, by_path, mistyped, shares_database):
        assert not each.instance().part("Deployment").get()
        each.patch(spec={"reclaimPolicy": "Delete"})
        each.delete()
    refusal = lab.kubectl(
        *("patch", "nextclouds", "-n", claim.namespace, claim.name, "--type=merge"),
        '--patch={"spec": {"restoreFrom": {"nextcloud": "other"}}}',
        check=False,
    )
    assert "only when the object is made" in refusal.stderr

    back_up(claim).await_success()
    assert "set spec.database.type to postgresql" in early.nudge().await_failure("SourceDoesNotFit")
    early.change(database={"managed": True}, version=32).await_failure("DowngradeRefused")
    taken = Volume(early.instance()).root / "data/.ncdata"
    taken.parent.mkdir(mode=0o777)
    taken.touch()
    early.change(version=None).await_failure("VolumeInUse")
    taken.unlink()
    taken.parent.rmdir()
    copied = early.nudge().await_ready().instance()

    assert copied.dav("PUT", "kept.txt", source.stored[0], body="changed in the copy")[0] == 204
    source.check_data()
