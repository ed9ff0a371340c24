"""All that a tenant has in the cluster and on its volumes, without what differs from run to run."""

import contextlib
import json
import re
import shutil
import sqlite3
import tempfile

from harness.faults.witness import component_of, is_going, key_of, label

# The cluster's own, in every namespace.
NOT_OURS = ("kube-root-ca.crt",)

# Fields that tell when or where something came about, and not what it is.
CIRCUMSTANCES = re.compile(
    r"\.metadata\.(uid|resourceVersion)$|\.spec\.clusterIPs?\b|\.labels\.(modified|created)At$"
)

# A helm that was cut off, or whose success was not noted, is run again and counts on.
REVISIONS = re.compile(r"\.helmRelease\.(version|info\.description)$|\.labels\.version$")

# The clock's times in a record, and what restic and the pause have measured.
MEASURES = re.compile(
    r"\.data\.(backups\.(since|scheduledAt|verifiedAt)|request\.changedAt)$"
    r"|\.(bytes|bytesAdded|pausedSeconds|desiredBackups\.revision)$"
)

# Every five minutes by the clock.
BY_CRON = ("lastcron", "backgroundjobs_mode")

CHANCE = {
    r"\d{4}-\d\d-\d\dT[\d:.]+(Z|\+00:00)": "TIME",
    r"(?<=reserved-until = )\d+": "TIME",
    r"(?<='installedat', ')[\d.]+": "TIME",
    r"\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b": "UID",
    r"\b[0-9a-f]{16,}\b": "DIGEST",
    r"\b[0-9A-Za-z]{32}\b": "TOKEN",
    r"\badmin-[0-9A-Za-z]{6}\b": "ADMIN",
    r"random = \w{16}\b": "random = TEXT",
    r"\b(occ-[0-9a-f]{6}|only-once-[-\w]+)\b": "COMMAND",
    r"\b[0-4]-59/5\b": "MINUTES",
    r"(?<='maintenance_window_start' => )\d+": "HOUR",
    r"sh\.helm\.release\.v1\.(\S+)\.v\d+": r"\1-revision",
}


def without_chance(text):
    for pattern, placeholder in CHANCE.items():
        text = re.sub(pattern, placeholder, text)
    return text


def flatten(path, value):
    if isinstance(value, str) and value.startswith("{"):
        with contextlib.suppress(ValueError):
            value = json.loads(value)
    if isinstance(value, list):
        by_type = path.endswith(".conditions")
        value = {each["type"] if by_type else place: each for place, each in enumerate(value)}
    if isinstance(value, dict):
        for name, member in value.items():
            yield from flatten(f"{path}.{name}", member)
    elif MEASURES.search(path):
        yield f"{path} is set"
    elif not CIRCUMSTANCES.search(path) and not REVISIONS.search(path):
        yield f"{path} = {value}"


def facts_of_object(kind, found):
    title = f"{kind} {key_of(found)}"
    if kind == "Pod":
        # Whether one was replaced is told by its Deployment's revision.
        restarts = [each["restartCount"] for each in found["status"].get("containerStatuses", [])]
        return [f"Pod of {component_of(found)} restarts {restarts}"]
    if kind == "Secret":
        found = {**found, "data": sorted(found.get("data", {}))}
    if kind in ("Deployment", "StatefulSet", "CronJob", "PersistentVolumeClaim"):
        # A spec that was overtaken is never applied, and then does not count as a generation.
        found = {**found, "metadata": {**found["metadata"], "generation": 0}, "status": {}}
    if kind == "NextcloudPool":
        listed = found.get("status", {}).get("instances", [])
        in_order = sorted(listed, key=lambda each: each["assigned"])
        found = {**found, "status": {**found.get("status", {}), "instances": in_order}}
    return flatten(title, {name: found[name] for name in found.keys() - {"kind", "apiVersion"}})


@contextlib.contextmanager
def copy_of_database(path):
    """Opening the original would leave root's files beside it."""
    with tempfile.TemporaryDirectory() as folder:
        # The log goes first: it is removed only once the database holds all that was in it.
        with contextlib.suppress(FileNotFoundError):
            shutil.copy(f"{path}-wal", folder)
        with contextlib.closing(sqlite3.connect(shutil.copy(path, folder))) as database:
            yield database


def left_by_backups(root):
    """A pause, and the backup of an upgrade without a bucket."""
    paths = ("config/.operator-pause", "config/.operator-cron-pause", "data/.operator-rollback")
    return [each for each in paths if (root / each).exists()]


def facts_of_volume(title, root):
    """Nextcloud's own idea of its settings, accounts and apps."""
    if not (root / "config/config.php").exists():
        return
    for line in (root / "config/config.php").read_text().splitlines():
        if not re.search(r"'(instanceid|secret|passwordsalt|dbpassword)'", line):
            yield f"{title} config.php: {line.strip()}"
    yield f"{title} has a tenant's mark: {(root / 'config/.operator-tenant').exists()}"
    yield f"{title} holds what a backup has left: {left_by_backups(root)}"
    for path in (root / "data").glob("*.db"):
        with copy_of_database(path) as database:
            for query in (
                "uid FROM oc_users",
                "gid, uid FROM oc_group_user",
                f"appid, configkey, configvalue FROM oc_appconfig WHERE configkey NOT IN {BY_CRON}",
            ):
                yield from (f"{title} row: {row}" for row in database.execute(f"SELECT {query}"))


def is_history(kind, found):
    """A finished command, a run of cron and an earlier revision are not part of the state."""
    return (
        kind == "NextcloudCommand"
        or (kind in ("Job", "Pod") and component_of(found) == "cronjob")
        or (
            label(found, "owner") in ("helm", "nextcloud-operator")
            and label(found, "status") in ("superseded", "failed")
        )
    )


def end_state(witness, lane):
    """A sorted list of facts. Two objects that differ only by chance are in it twice."""
    going = {key_of(each) for each in witness.all("Namespace") if is_going(each)}
    facts = []
    for kind in witness.mirrors:
        for found in witness.all(kind):
            metadata = found["metadata"]
            if (
                not lane.owns(f"{key_of(found)} {metadata.get('annotations')}")
                or key_of(found).partition("/")[0] in going
                or metadata["name"] in NOT_OURS
                or is_history(kind, found)
            ):
                continue
            facts += facts_of_object(kind, found)
            if kind == "PersistentVolumeClaim":
                root = lane.lab.folder / f"volumes/pvc-{metadata['uid']}"
                facts += facts_of_volume(f"Volume {key_of(found)}", root)
    return sorted(without_chance(lane.anonymous("\n".join(facts))).split("\n"))
