"""The baseline of backups: restic on the node, and PostgreSQL's own client in the server's pod."""

import contextlib
import json
import os
import shutil
import time
from pathlib import Path

from harness import servers
from harness.daemon import TOOLS
from harness.lab import run
from harness.volume_faults import Volume

SAVED = ("config", "custom_apps", "data", "themes")
DUMP_IN_POD = "/var/lib/postgresql/data/dump.sql"
SCRATCH_DATABASE = "by_hand"


@contextlib.contextmanager
def stopwatch(samples):
    started = time.monotonic()
    yield
    samples.append(time.monotonic() - started)


class ByHand:
    """A new repository. restic keeps its cache from run to run, as an admin's would."""

    def __init__(self, rig, instance):
        self.instance, self.folder = instance, rig.folder / rig.world.name("by-hand")
        self.path = f"backups/{self.folder.name}"
        self.volume = Volume(instance).root
        self.dump = Volume(instance, "postgresql").root / Path(DUMP_IN_POD).name
        self.environment = {
            "RESTIC_REPOSITORY": f"s3:{servers.S3_LOGIN['endpoint']}/{self.path}",
            "RESTIC_PASSWORD": "by hand",
            "RESTIC_CACHE_DIR": str(self.folder / "cache"),
            "AWS_ACCESS_KEY_ID": servers.S3_LOGIN["accessKey"],
            "AWS_SECRET_ACCESS_KEY": servers.S3_LOGIN["secretKey"],
            "GOMAXPROCS": "4",  # as in the operator's Job
        }
        self.restic("init")

    def restic(self, *arguments):
        return run(TOOLS / "restic", "--quiet", *arguments, env=self.environment).stdout

    def in_pod(self, component, *command):
        """Without the lab's wrapper, whose start would be counted."""
        pod = self.instance.pods(component)[0]["metadata"]["name"]
        kubectl = [TOOLS / "kubectl", "--kubeconfig", self.instance.lab.folder / "kubeconfig"]
        environment = {"HOME": str(self.folder)}
        run(*kubectl, "exec", "-n", self.instance.namespace, pod, "--", *command, env=environment)

    def back_up(self):
        """Gives the snapshot."""
        options = ["--username=nextcloud", "--no-owner", "--no-privileges", "--no-sync"]
        self.in_pod("database", "pg_dump", *options, "--file", DUMP_IN_POD)
        paths = [self.dump, *(self.volume / each for each in SAVED)]
        return json.loads(self.restic("backup", "--json", "--no-scan", *paths))["snapshot_id"]

    def back_up_in_maintenance_mode(self):
        """The admin manual's way."""
        occ = ["php", "/var/www/html/occ", "maintenance:mode"]
        self.in_pod("app", *occ, "--on")
        self.back_up()
        self.in_pod("app", *occ, "--off")

    def restore(self, snapshot):
        """Beside the instance's own data: into a folder on the same disk, and another database."""
        self.restic("restore", snapshot, "--target", self.folder / "restored", "--delete")
        (self.folder / "restored" / self.dump.relative_to("/")).replace(self.dump)
        psql = ["psql", "--username=nextcloud", "--quiet", "--set=ON_ERROR_STOP=1"]
        psql += [f"--command=DROP DATABASE IF EXISTS {SCRATCH_DATABASE}"]
        psql += [f"--command=CREATE DATABASE {SCRATCH_DATABASE}"]
        psql += [rf"--command=\connect {SCRATCH_DATABASE}"]
        self.in_pod("database", *psql, "--command=BEGIN", "--file", DUMP_IN_POD, "--command=COMMIT")
        os.sync()  # as the operator does before it calls a restore done

    def erase(self):
        servers.rclone(self.instance.lab, "delete", f":s3:{self.path}")
        shutil.rmtree(self.folder)
