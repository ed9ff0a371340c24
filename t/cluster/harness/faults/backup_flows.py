"""The flows that take and restore backups. flows.py says what a lane and a flow are."""

import re

from harness.backups import NEVER, PASSPHRASE
from harness.broken_upgrade import BREAK_UPGRADE
from harness.faults.end_state import facts_of_volume, left_by_backups
from harness.faults.flows import Lane
from harness.faults.witness import component_of, instance_of, key_of, label, note
from harness.kube import condition_of
from harness.servers import S3_LOGIN
from harness.volume_faults import Volume, hooks
from harness.world import Instance

# What a record holds only while something is going on.
UNFINISHED = {"operation", "task", "restore", "step"}


class TenantWithFiles(Lane):
    """Knows which files it is to have, and which tasks are to have run for it."""

    def __init__(self, world, witness):
        super().__init__(world, witness)
        self.instance = Instance(self.lab, "bakery", self.name)
        self.files, self.tasks = {}, []

    def status_of(self, handle):
        return (self.witness.get(handle) or {}).get("status", {})

    def store(self, files):
        for name in self.files.keys() - files.keys():
            assert self.instance.dav("DELETE", name)[0] == 204
        for name, content in files.items() - self.files.items():
            assert self.instance.dav("PUT", name, body=content)[0] in (201, 204)
        self.files = files

    def confirm(self):
        """The listing comes from the database, and the contents from the volume."""
        status, listing = self.instance.dav("PROPFIND")
        assert status == 207, listing
        assert set(re.findall(r"/(\w+\.txt)<", listing)) == set(self.files), listing
        for name, content in self.files.items():
            assert self.instance.dav("GET", name) == (200, content)

    def is_idle(self):
        """Stated outright, since the clean run could leave the same things behind."""
        assert self.is_ready(self.instance), condition_of(self.status_of(self.instance), "Ready")
        assert (tasks := self.witness.tasks(self.instance)) == self.tasks, f"it has run {tasks}"
        record = self.witness.get(self.instance.part("ConfigMap", "record"))["data"]
        assert not UNFINISHED & set(record) and "pause" not in record["applied"], record.keys()
        left = [
            key_of(each)
            for kind in ("Job", "Pod", "Secret", "ConfigMap")
            for each in self.witness.all(kind)
            if self.is_for_a_task(each)
        ]
        assert not left, f"{left} are left"
        assert not (left := left_by_backups(Volume(self.instance).root)), f"{left} are left"
        return True

    def is_for_a_task(self, found):
        if (label(found, "k8s.bnerd.com/lock") or "").endswith("-slot"):
            return note(found, "instance") == self.instance.key
        is_ours = instance_of(found) == self.instance.key
        return is_ours and (note(found, "task") or component_of(found) == "backup")


class BackedUpTenant(TenantWithFiles):
    """Has a bucket, and asks for a backup and then for a restore."""

    FLOWS = ("install", "back_up", "restore")
    BACKED_UP = (("changed.txt", "first"), ("deleted.txt", "first"))

    @staticmethod
    def repeats(flow, write):
        return flow == "install" and "backup" not in write

    def anonymous(self, text):
        """A snapshot is called after its reason, so that it still shows which one is meant."""
        for each in self.snapshots():
            text = re.sub(rf"\b{each['id']}\b", f"SNAPSHOT-{each['reason']}", text)
        text = re.sub(rf"{self.instance.key}-[a-z0-9]{{12}}\b", "REPOSITORY", text)
        return super().anonymous(text)

    def snapshots(self):
        return self.status_of(self.instance).get("backups", {}).get("snapshots", [])

    def ask_for(self, kind, reasons, **spec):
        """`reasons` are those of the snapshots that there are to be afterwards."""
        target = {"kind": self.instance.kind, "name": self.instance.name}
        request = self.kube.create(kind, "request", self.name, spec={"targetRef": target, **spec})

        def has_succeeded():
            status = self.status_of(request)
            assert status.get("phase") == "Succeeded", condition_of(status, "Complete")
            found = [(each["reason"], each["exact"]) for each in self.snapshots()]
            assert found == [(each, True) for each in reasons], found
            return self.is_idle()

        return has_succeeded

    def install(self):
        keys = {key: S3_LOGIN[key] for key in ("accessKey", "secretKey")}
        self.world.secret({**keys, "password": PASSPHRASE}, "bucket", self.name)
        bucket = {"bucket": "backups", "endpoint": S3_LOGIN["endpoint"]}
        data = {**bucket, "credentialsSecret": "bucket", "schedule": NEVER}
        self.world.instance(self.instance.name, self.name, backups={"data": data})
        self.tasks += ["list"]
        return self.is_idle

    def back_up(self):
        self.store(dict(self.BACKED_UP))
        self.tasks += ["backup for request", "tidy"]
        return self.ask_for("NextcloudBackup", ["request"])

    def restore(self):
        self.store({"changed.txt": "later", "added.txt": "later"})
        self.files = dict(self.BACKED_UP)
        self.tasks += ["list", "backup for restore", "restore", "tidy"]
        return self.ask_for("NextcloudRestore", ["restore", "request"], snapshot="latest")


class RolledBackTenant(TenantWithFiles):
    """Has no bucket. Its version is its own, since a profile's would be halted for every lane."""

    FLOWS = ("install", "fail_to_upgrade")

    @staticmethod
    def repeats(flow, write):
        return flow == "install"

    def install(self):
        helm = hooks(pre_upgrade=BREAK_UPGRADE)
        self.world.instance(self.instance.name, self.name, version="32", helm=helm)
        return self.is_idle

    def fail_to_upgrade(self):
        self.store({"kept.txt": self.name})
        self.instance.change(version="33")
        self.tasks += ["backup for upgrade", "restore"]

        def is_back():
            status = self.status_of(self.instance)
            held = condition_of(status, "UpdateAvailable")
            assert held["reason"] == "HeldAfterRestore", held
            assert status["version"] == self.lab.versions[32], status["version"]
            assert self.is_idle()
            facts = "\n".join(facts_of_volume("", Volume(self.instance).root))
            return "row: " in facts and "zz_broken" not in facts

        return is_back
