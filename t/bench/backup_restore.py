"""Backups and restores of a real Nextcloud, while a user works, against doing them by hand."""

import collections
import copy
import hashlib
import os
import random
import time
from datetime import datetime

from backups_by_hand import ByHand, stopwatch
from baselines import NO_CRON
from harness import file_cache, servers
from harness.backups import Backups, await_idle, back_up, restore, snapshots
from harness.busy_user import NO_RATE_LIMIT, BusyUser, check_same
from harness.kube import condition_of
from harness.volume_faults import Volume
from harness.waiting import eventually
from report import Figure, Samples, beside, progress, within

FILES_IN_A_FOLDER = 100
ARCHIVE = "archive"

FIRST, LATER = "A first backup", "A later backup"
IN_PLACE, ON_NEW_VOLUME = "A restore in place", "A restore onto a deleted volume"
WITH_SAFETY_BACKUP = "A restore in place, with its safety backup"

Backup = collections.namedtuple("Backup", "snapshot holdings bare_snapshot")


class Archive:
    """The files that the user has to begin with: random bytes, many small and a few large."""

    def __init__(self, instance, user, count, mebibytes):
        self.instance, self.user, self.digests = instance, user, {}
        draw = random.Random(1)
        weights = [draw.lognormvariate(0, 1.5) for _ in range(count)]
        scale = mebibytes * 2**20 / sum(weights)
        top = self.folder()
        for number, weight in enumerate(weights):
            name = f"{number // FILES_IN_A_FOLDER}/{number}.bin"
            content = os.urandom(1 + int(weight * scale))
            (top / name).parent.mkdir(parents=True, exist_ok=True)
            (top / name).write_bytes(content)
            self.digests[name] = hashlib.sha256(content).hexdigest()
        owner = top.parent.stat()
        for path in (top, *top.rglob("*")):
            os.chown(path, owner.st_uid, owner.st_gid)
        instance.occ("files:scan", user)

    def folder(self):
        return Volume(self.instance).root / "data" / self.user / "files" / ARCHIVE

    def check(self):
        top = self.folder()
        found = {
            str(path.relative_to(top)): hashlib.sha256(path.read_bytes()).hexdigest()
            for path in top.rglob("*")
            if path.is_file()
        }
        check_same("archived files", self.digests, found)


def start_of(pod):
    """From its creation until a server is ready, or until all containers of a Job have started."""
    status = pod["status"]
    if pod["spec"]["restartPolicy"] == "Always":
        ready = condition_of(status, "Ready")
        ends = [ready["lastTransitionTime"] if ready.get("status") == "True" else None]
    else:
        states = [each["state"] for each in status.get("containerStatuses", [])]
        ends = [(s.get("running") or s.get("terminated") or {}).get("startedAt") for s in states]
    if not ends or None in ends:
        return None
    times = (pod["metadata"]["creationTimestamp"], max(ends))
    return range(*(int(datetime.fromisoformat(each).timestamp()) for each in times))


def seconds_of_starts(pod_states, since, until):
    """How long any pod was starting. Kubernetes gives these times in whole seconds."""
    starts = {}
    for pod in pod_states:
        if (start := start_of(pod)) is not None:
            starts.setdefault(pod["metadata"]["uid"], start)
    return len({s for start in starts.values() for s in start if int(since) <= s < int(until)})


def new_bucket(rig):
    name = rig.world.name("backups")
    servers.rclone(rig.lab, "mkdir", f":s3:{name}")
    return name


class Tenant:
    """An instance, its user, and all that is measured on them."""

    def __init__(self, rig, sizes):
        self.rig, self.bucket = rig, new_bucket(rig)
        self.backups = Backups(rig.world, bucket=self.bucket)
        self.instance = rig.world.instance(
            profile=self.backups.profile.name,
            database={"managed": True},
            settings=NO_RATE_LIMIT,
            helm={"values": NO_CRON},
        ).await_ready()
        self.user = BusyUser(self.instance)
        progress(f"storing {sizes.files:,} files")
        self.archive = Archive(self.instance, self.user.name, sizes.files, sizes.mebibytes)
        self.seconds = collections.defaultdict(lambda: Samples("s"))  # by (what, whose)
        self.requests, self.checked = Samples("a second"), []

    def settle(self):
        await_idle(self.instance)
        os.sync()
        self.rig.await_quiet(limit=10)

    def begin_new_repository(self):
        """In another bucket. The last one goes, so that turns do not fill the disk."""
        used, self.bucket = self.bucket, new_bucket(self.rig)
        self.backups.change(bucket=self.bucket)
        eventually(lambda: snapshots(self.instance) == [])
        await_idle(self.instance)
        servers.rclone(self.rig.lab, "purge", f":s3:{used}")

    def delete_volume(self):
        self.instance.part("PersistentVolumeClaim", "nextcloud").delete()
        self.instance.delete_pod()
        self.instance.await_failure("VolumeLost")

    def time_request(self, what, make):
        """From its creation until it is complete. Gives its status."""
        kube, namespace = self.rig.kube, self.instance.namespace
        kind = "NextcloudBackup" if what in (FIRST, LATER) else "NextcloudRestore"
        with kube.watch("Pod", namespace) as pods, kube.watch(kind, namespace) as states:
            since = time.time()
            request = make()
            next(s for s in states if condition_of(s["status"], "Complete").get("status") == "True")
            until = time.time()
            status = request.await_success()
            # All that the watch has to tell of that time comes before this mark.
            mark = {"annotations": {"mark": request.name}}
            self.instance.part("Pod", "postgresql-0").patch(metadata=mark)
            seen = []
            while (
                request.name not in (pod := next(pods))["metadata"].get("annotations", {}).values()
            ):
                seen.append(pod)
        start = seconds_of_starts(seen, since, until)
        self.seconds[what, "whole"].append(until - since)
        self.seconds[what, "start"].append(start)
        self.seconds[what, "operator"].append(until - since - start)
        progress(f"{what}: {until - since:.1f} s, of which {start} s for pods to start")
        return status

    def compare_pauses(self, what, manual):
        """Gives the operator's snapshot, and what that must hold."""
        self.settle()
        with self.user.working() as ledger:
            status = self.time_request(what, lambda: back_up(self.instance))
        await_idle(self.instance)
        assert all(each["exact"] for each in snapshots(self.instance))
        self.seconds[what, "pause"].append(ledger.pause_seconds())
        busy = ledger[-1].answered - ledger[0].asked - ledger.pause_seconds()
        self.requests.append(sum(each.is_stored for each in ledger) / busy)

        self.settle()
        with self.user.working() as manuals_ledger:
            manual.back_up_in_maintenance_mode()
        self.seconds[what, "manual's pause"].append(manuals_ledger.pause_seconds())
        ours, theirs = ledger.pause_seconds(), manuals_ledger.pause_seconds()
        progress(f"{what}'s pause: {ours:.1f} s, and {theirs:.1f} s by the manual")
        return status["snapshot"], ledger.before_pause()

    def compare_backups(self, what, manual, bare):
        snapshot, holdings = self.compare_pauses(what, manual)
        self.settle()
        with self.user.working(), stopwatch(self.seconds[what, "by hand"]):
            bare_snapshot = bare.back_up()
        return Backup(snapshot, holdings, bare_snapshot)

    def restore_and_check(self, what, backup):
        self.settle()
        spec = {"skipSafetyBackup": what != WITH_SAFETY_BACKUP}
        self.time_request(what, lambda: restore(self.instance, backup.snapshot, **spec))
        self.instance.await_ready()
        self.user.check_restored(backup.holdings)
        self.archive.check()
        files = file_cache.check_volume_agrees(self.instance, self.user.name)
        self.checked.append((files, len(backup.holdings.shares)))

    def take_turn(self):
        manual, bare = ByHand(self.rig, self.instance), ByHand(self.rig, self.instance)
        first, later = (
            self.compare_backups(FIRST, manual, bare),
            self.compare_backups(LATER, manual, bare),
        )

        for what, backup in ((ON_NEW_VOLUME, later), (IN_PLACE, first)):
            self.settle()
            with stopwatch(self.seconds[what, "by hand"]):
                bare.restore(backup.bare_snapshot)
        manual.erase()
        bare.erase()

        self.restore_and_check(IN_PLACE, first)
        self.delete_volume()
        self.restore_and_check(ON_NEW_VOLUME, later)
        self.restore_and_check(WITH_SAFETY_BACKUP, first)
        self.settle()
        self.begin_new_repository()


def pauses_of(tenant, sizes):
    seconds, size = tenant.seconds, f"{sizes.files:,} files, {sizes.mebibytes:,} MiB"

    pause, manual = seconds[FIRST, "pause"], seconds[FIRST, "manual's pause"]
    yield within(f"{FIRST}'s pause, against the admin manual's way ({size})", pause, manual, 0.25)
    pause, manual = seconds[LATER, "pause"], seconds[LATER, "manual's pause"]
    yield beside(f"{LATER}'s pause, against the admin manual's way", pause, manual)


def pauses_at_ten_times_the_files(rig, sizes):
    """Once, since that many files take long to store."""
    sizes = copy.copy(sizes)
    sizes.files *= 10
    rig.lab.add("s3")
    tenant = Tenant(rig, sizes)
    manual = ByHand(rig, tenant.instance)
    for what in (FIRST, LATER):
        tenant.compare_pauses(what, manual)
    yield from pauses_of(tenant, sizes)


def against_doing_it_by_hand(rig, sizes):
    rig.lab.add("s3")
    tenant = Tenant(rig, sizes)
    for _ in range(sizes.turns):
        tenant.take_turn()
    seconds = tenant.seconds

    yield from pauses_of(tenant, sizes)
    for what in (FIRST, LATER, IN_PLACE, ON_NEW_VOLUME):
        ours, by_hand = seconds[what, "operator"], seconds[what, "by hand"]
        yield within(
            f"{what} less the pods' start, against restic and the dump", ours, by_hand, 1.5
        )
    for what in (FIRST, LATER, IN_PLACE, ON_NEW_VOLUME, WITH_SAFETY_BACKUP):
        whole, start = seconds[what, "whole"], seconds[what, "start"]
        yield Figure(f"{what}, from the request to its end", f"{whole}; the pods' start {start}")
    yield Figure("The user's changes, outside the pause", tenant.requests)
    files, shares = map(min, zip(*tenant.checked, strict=True))
    yield Figure(
        "Restores that gave back all that was stored before the pause, in files and database",
        f"{len(tenant.checked)}, each with at least {files:,} files and {shares} shares",
    )
