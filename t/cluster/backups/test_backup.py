"""Taking backups: the pause, the schedule, the keys, and all that must not count as a backup."""

import base64
import json
import signal
import socket
import time

import pytest

from harness.backup_faults import full_bucket, kill_outright, signal_all, table_locked
from harness.backups import PASSPHRASE, Backups, await_idle, back_up, restore, snapshots
from harness.commands import command
from harness.instance_probes import await_condition, events
from harness.servers import S3_LOGIN, rclone
from harness.volume_faults import Volume
from harness.waiting import eventually
from harness.world import OPERATOR_NAMESPACE

pytestmark = [pytest.mark.thorough, pytest.mark.sampled("a backup")]

POSTGRESQL = {"database": {"type": "postgresql"}}
TWO_MINUTES = 120


def await_answer(instance, status, timeout=TWO_MINUTES):
    eventually(lambda: instance.dav("PROPFIND")[0] == status, timeout)


def check_where_the_keys_are(backups, instance, pod):
    def values_of(secret):
        return {base64.b64decode(each).decode() for each in secret.get("data", {}).values()}

    secrets = {
        each["metadata"]["name"]: each for each in instance.kube.list("Secret", instance.namespace)
    }
    everything = json.dumps([pod, instance.get(), instance.part("ConfigMap", "record").get()])
    keys = (S3_LOGIN["secretKey"], backups.environment(instance)["RESTIC_PASSWORD"])
    assert not [key for key in (*keys, PASSPHRASE) if key in everything]
    assert not [name for name, each in secrets.items() if PASSPHRASE in "".join(values_of(each))]

    def sees_keys(container):
        look = "env; cat /scripts/* /private/* 2>/dev/null; true"
        words = ("exec", "-n", instance.namespace, pod["metadata"]["name"], "-c", container)
        seen = backups.lab.kubectl(*words, "--", "sh", "-c", look).stdout
        return any(key in seen for key in keys)

    assert [each["name"] for each in pod["spec"]["containers"] if sees_keys(each["name"])] == [
        "restic"
    ]


@pytest.mark.real
def test_a_hung_backup_lets_users_in_after_max_pause_and_is_not_exact(world):
    """The complaint that a hung backup kept an instance down for ten hours."""
    backups = Backups(world, POSTGRESQL, maxPause="6s")
    instance = world.instance(profile=backups.profile.name).await_ready()
    instance.store_data()
    await_idle(instance)
    pods = instance.incarnation()

    with table_locked(instance) as await_hanging:
        request = back_up(instance)
        await_answer(instance, 503)
        await_hanging()
        await_answer(instance, 207, timeout=30)
        assert (request.status()["phase"], instance.status()["phase"]) == ("Running", "Ready")
        check_where_the_keys_are(backups, instance, instance.pods("backup")[0])
        occ = command(instance, "status")
        occ.await_pending("WaitingForOperation")
        # The dump will not have its row, and the files will have it.
        assert instance.dav("PUT", "meanwhile.txt", body="in the gap")[0] == 201

    assert request.await_success()["pausedSeconds"] <= 6
    occ.await_end("Succeeded")
    assert (snapshots(instance)[0]["exact"], instance.incarnation()) == (False, pods)
    assert not instance.config().get("maintenance")
    restore(instance, skipSafetyBackup=True).await_success()
    instance.check_data()
    assert instance.dav("GET", "meanwhile.txt") == (200, "in the gap")


@pytest.mark.real
def test_the_pause_ends_when_node_and_operator_die_and_no_lock_stays_in_the_way(lab, world):
    """Also the complaint that left-over locks block all jobs until somebody unlocks by hand."""
    backups = Backups(world, POSTGRESQL, maxPause="1h")
    instance = world.instance(profile=backups.profile.name).await_ready()
    await_idle(instance)

    with table_locked(instance) as await_hanging:
        request = back_up(instance)
        await_hanging()
        assert instance.dav("PROPFIND")[0] == 503
        (pod,) = instance.pods("backup")
        lab.stop_operator()
        signal_all(pod, signal.SIGSTOP)
        try:
            await_answer(instance, 207, timeout=30)
        finally:
            kill_outright(pod)
    assert backups.restic(instance, "list", "locks", "--no-lock").stdout
    lab.start_operator()
    eventually(lambda: request.status()["phase"] == "Failed")
    assert (instance.condition("BackupsHealthy")["status"], snapshots(instance)) == ("False", [])

    made = back_up(instance).await_success()["snapshot"]

    await_idle(instance)
    assert [each["short_id"] for each in backups.stored(instance)] == [made]
    assert not backups.restic(instance, "list", "locks", "--no-lock").stdout
    await_condition(instance, "BackupsHealthy", "True", "BackedUp")


def test_what_was_not_read_whole_is_no_backup(world):
    """The complaint that an unreadable volume gave an empty backup, which counted as a success."""
    backups = Backups(world, maxPause=0)
    instance = world.instance(profile=backups.profile.name).await_ready()
    instance.store_data()
    data = Volume(instance).root / "data"
    file = data / instance.login()["username"] / "files/kept.txt"

    file.chmod(0)
    assert "kept.txt" in back_up(instance).await_failure("BackupFailed")
    assert "kept.txt" in await_condition(instance, "BackupsHealthy", "False", "BackupFailed")
    file.chmod(0o644)

    (data / ".ncdata").rename(data / "elsewhere")
    back_up(instance).await_failure("BackupFailed")
    (data / "elsewhere").rename(data / ".ncdata")

    instance.occ("config:app:set", "core", "encryption_enabled", "--value=yes")
    assert "maxPause" in back_up(instance).await_failure("BackupFailed")

    assert snapshots(instance) == [] and "lastSuccessAt" not in instance.status()["backups"]
    assert "no backup" in restore(instance).await_failure("SnapshotNotFound")
    instance.check_data()


def make_due(instance):
    """As if the operator had been away for two days."""
    record = instance.part("ConfigMap", "record")
    ledger = json.loads(record.get()["data"]["backups"])
    record.patch(
        data={"backups": json.dumps({**ledger, "scheduledAt": int(time.time()) - 2 * 86400})}
    )


def test_scheduled_backups_take_turns_are_thinned_and_go_on(lab, world):
    """Also the complaint that backups stop happening after some days, and nobody notices."""
    lab.configure({"nextcloud": {"backups": {"parallel": 1}}})
    in_twelve_hours = time.gmtime(time.time() + 12 * 3600).tm_hour
    keep = {"last": 1, "daily": 0, "weekly": 0, "monthly": 0}
    backups = Backups(world, schedule=f"0 {in_twelve_hours} * * *", keep=keep)
    one, other = instances = [world.instance(profile=backups.profile.name) for _ in range(2)]
    for each in instances:
        await_idle(each.await_ready())
        await_condition(each, "BackupsHealthy", "Unknown", "NoBackupYet")
    requested = back_up(one, ttlSecondsAfterFinished=1)
    eventually(lambda: snapshots(one) and requested.get() is None)
    await_idle(one)

    def have_backups():
        if sum(bool(each.part("Job", "backup").get()) for each in (one, other, one)) == 3:
            pytest.fail("both work at once")
        return [len(snapshots(each)) for each in instances] == [2, 1]

    for each in instances:
        make_due(each)
    eventually(have_backups)
    await_idle(one)
    earlier = snapshots(one)[0]["id"]
    make_due(one)
    eventually(lambda: earlier not in [each["id"] for each in snapshots(one)])

    for each in instances:
        await_idle(each)
    status = one.status()["backups"]
    assert [each["reason"] for each in status["snapshots"]] == ["schedule", "request"]
    assert {each["short_id"] for each in backups.stored(one)} == {
        each["id"] for each in status["snapshots"]
    }
    assert status["lastVerifiedAt"] and status["nextAt"] > status["lastSuccessAt"]
    eventually(
        lambda: not lab.kube.list("ConfigMap", OPERATOR_NAMESPACE, "k8s.bnerd.com/lock=backup-slot")
    )

    # The repository is the truth, and verifying finds what has happened to it.
    lab.kube.request(
        "PATCH", f"{one.path}/status", {"status": {"backups": None}}, "application/merge-patch+json"
    )
    eventually(lambda: one.status().get("backups") == status)
    rclone(lab, "delete", f":s3:backups/{status['repository']}/data")
    lab.configure({"nextcloud": {"backups": {"verifyEvery": "1s"}}})
    make_due(one)
    eventually(lambda: one.condition("BackupsHealthy")["status"] == "False")
    assert eventually(lambda: events(one, one.condition("BackupsHealthy")["reason"]))


def closed_port():
    with socket.create_server(("10.200.0.1", 0)) as listener:
        return f"http://10.200.0.1:{listener.getsockname()[1]}"


def test_bad_input_is_named_within_two_minutes_and_the_tenant_keeps_running(lab, world):
    backups = Backups(world)
    instance = world.instance(profile=backups.profile.name).await_ready()
    instance.store_data()
    made = back_up(instance).await_success()["snapshot"]
    pods, keys = instance.incarnation(), backups.secret.secret_data()

    def check_named(reason, words):
        def is_named():
            condition = instance.condition("BackupsHealthy")
            assert (condition["status"], condition["reason"]) == ("False", reason), condition
            assert words in condition["message"], condition
            return True

        eventually(is_named, TWO_MINUTES)

    for data, reason, words in [
        ({"bucket": "mistyped"}, "BucketUnreachable", "spec.backups.data.bucket"),
        ({"endpoint": closed_port()}, "BucketUnreachable", "refused"),
        ({"credentialsSecret": "absent"}, "SecretNotFound", f"{OPERATOR_NAMESPACE}/absent"),
        ({"schedule": "0 25 * * *"}, "InvalidSpec", '"25" is no hour'),
    ]:
        backups.change(**{**backups.data, **data})
        check_named(reason, words)
    backups.change(**backups.data)
    assert "mistyped" not in rclone(lab, "lsf", ":s3:")

    backups.secret.patch(stringData={"secretKey": "wrong"})
    check_named("BucketUnreachable", "secretKey")
    backups.secret.patch(stringData={**keys, "password": "wrong"})
    check_named("WrongPassphrase", "previousPassword")
    restore(instance).await_failure("WrongPassphrase")
    backups.secret.patch(stringData=keys)
    await_condition(instance, "BackupsHealthy", "True", "BackedUp")

    assert "0badc0de" in restore(instance, "0badc0de").await_failure("SnapshotNotFound")
    copy = {"annotations": {"k8s.bnerd.com/seen-as": "its-uid-in-the-lost-cluster"}}
    assert "does not run" in restore(instance, metadata=copy).await_failure("Interrupted")
    with full_bucket() as endpoint:
        backups.change(endpoint=endpoint)
        eventually(lambda: instance.status()["desiredBackups"]["endpoint"] == endpoint)
        back_up(instance).await_failure("DiskFull")

    assert [each["id"] for each in snapshots(instance)] == [made]
    backups.change(enabled=False)
    eventually(
        lambda: "backups" not in instance.status() and not instance.condition("BackupsHealthy")
    )
    back_up(instance).await_failure("BackupsOff")
    assert (instance.incarnation(), len(events(instance, "Ready"))) == (pods, 1)
    instance.check_data()


def test_a_spare_has_no_repository_and_a_tenants_backups_outlive_it(world):
    backups = Backups(world)
    pool = world.pool(1, {"profile": backups.profile.name})
    spare = pool.await_spares(1)[0].await_ready()
    assert not {"backups", "desiredBackups"} & set(spare.status())
    pods = spare.incarnation()

    claim = world.claim(pool, backups={"data": {"bucket": "mine"}})
    assert "backups.data" in claim.await_failure("FieldNotAllowed")
    claim.change(backups=None).await_ready()
    made = back_up(claim).await_success()["snapshot"]
    environment = backups.environment(claim)
    assert spare.incarnation() == pods

    claim.delete()
    spare.await_erased()
    assert (
        made
        in world.lab.run("restic", "--no-cache", "snapshots", "--no-lock", env=environment).stdout
    )
