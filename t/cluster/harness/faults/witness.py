"""A witness to all that happens in the cluster, and the rules that no fault may break.

It judges by every state that an object has had, and by the audit log, so it misses nothing that
lasted only a moment. It believes nothing that the operator says of itself.
"""

import contextlib
import http.client
import json
import math
import re
import socket
import threading
import urllib.parse
from collections import Counter, defaultdict

from harness.kube import path_of
from harness.waiting import eventually

OURS = ("NextcloudPool", "Nextcloud", "NextcloudInstance", "NextcloudCommand")
REQUESTS = ("NextcloudBackup", "NextcloudRestore")
APPLICATIONS = ("ApplicationInstallation",)
STORES = ("Namespace", "PersistentVolumeClaim", "Secret", "ConfigMap")
WORKLOADS = ("Deployment", "StatefulSet", "CronJob", "Job", "Pod")
PLUMBING = ("Service", "Ingress", "RoleBinding")

# A test puts this, and something unique, among the arguments of each of its commands.
ONCE = "only-once-"


class Violation(Exception):
    """Not an AssertionError, which would be taken for "not yet"."""


def key_of(found):
    metadata = found["metadata"]
    return "/".join(filter(None, (metadata.get("namespace"), metadata["name"])))


def label(found, name):
    return found["metadata"].get("labels", {}).get(name)


def note(found, name):
    return found["metadata"].get("annotations", {}).get(f"k8s.bnerd.com/{name}")


def component_of(found):
    return label(found, "app.kubernetes.io/component")


def instance_of(found):
    return f"{found['metadata'].get('namespace')}/{label(found, 'k8s.bnerd.com/instance')}"


def task_of(pod):
    """What a pod of the backup job does, such as "restore" or "backup for upgrade"."""
    restic = pod["spec"]["containers"][0]
    (reason,) = (each.get("value") for each in restic["env"] if each["name"] == "REASON")
    return " for ".join(filter(None, (restic["command"][-1], reason)))


def is_going(found):
    return "deletionTimestamp" in found["metadata"]


def version_of(found):
    return int(found["metadata"]["resourceVersion"])


class Mirror:
    """The objects of one kind by their keys, and each state of each by its UID."""

    def __init__(self, kube, kind):
        self.kube, self.path = kube, path_of(kind)
        self.present, self.lives = {}, defaultdict(list)
        listed = kube.request("GET", self.path)
        for found in listed["items"]:
            self._take("ADDED", found)
        self.connection = http.client.HTTPSConnection("127.0.0.1", 6443, context=kube.tls)
        watch = f"{self.path}?watch=true&resourceVersion={version_of(listed)}"
        self.connection.request("GET", watch, headers={"Authorization": f"Bearer {kube.token}"})
        self.reader = threading.Thread(target=self._follow, args=[self.connection.getresponse()])
        self.reader.start()

    def _take(self, change, found):
        found["metadata"].pop("managedFields", None)
        self.lives[found["metadata"]["uid"]].append(found)
        if change == "DELETED":
            del self.present[key_of(found)]
        else:
            self.present[key_of(found)] = found

    def _follow(self, events):
        with contextlib.suppress(OSError, http.client.HTTPException, json.JSONDecodeError):
            for event in map(json.loads, events):
                self._take(event["type"], event["object"])

    def catch_up(self):
        listed = self.kube.request("GET", self.path)
        keys = {key_of(found) for found in listed["items"]}

        def is_level():
            for found in listed["items"]:
                life = self.lives.get(found["metadata"]["uid"])
                assert life and version_of(life[-1]) >= version_of(found)
            others = [found for key, found in self.present.copy().items() if key not in keys]
            return all(version_of(found) > version_of(listed) for found in others)

        eventually(is_level)

    def close(self):
        self.connection.sock.shutdown(socket.SHUT_RDWR)
        self.reader.join()
        self.connection.close()


class Witness:
    def __init__(self, lab):
        kinds = OURS + REQUESTS + APPLICATIONS + STORES + WORKLOADS + PLUMBING
        self.mirrors = {kind: Mirror(lab.kube, kind) for kind in kinds}
        self.audit, self.deletions, self.runs = lab.audit(), [], defaultdict(set)

    def close(self):
        for mirror in self.mirrors.values():
            mirror.close()

    def all(self, kind):
        return list(self.mirrors[kind].present.values())

    def get(self, handle):
        return self.mirrors[handle.kind].present.get(handle.key)

    def lives(self, kind):
        return [list(life) for life in list(self.mirrors[kind].lives.values())]

    def tasks(self, instance):
        """What each pod that the backup job has given the instance was to do, oldest first."""
        pods = [life[0] for life in self.lives("Pod") if instance_of(life[0]) == instance.key]
        return [task_of(pod) for pod in pods if component_of(pod) == "backup"]

    def catch_up(self, *kinds):
        for kind in kinds or self.mirrors:
            self.mirrors[kind].catch_up()

    def check(self):
        """Raises a Violation if a rule has ever been broken."""
        if self._read_audit_log():
            self.catch_up("NextcloudPool", "Nextcloud", "NextcloudInstance")
            self._check_deletions()
        for life in self.lives("NextcloudInstance"):
            check_one_tenant(life)
            check_never_a_spare_again(life)
        self._check_claims()
        check_each_task_has_one_job(self.lives("Job"))
        check_restores_run_alone(
            self.lives("Pod"), {pod["metadata"]["uid"] for pod in self.all("Pod")}
        )
        for marker, requests in self.runs.items():
            if len(requests) > 1:
                raise Violation(f"a command ran twice: {marker}")
        assert all(mirror.reader.is_alive() for mirror in self.mirrors.values()), "a watch ended"

    def _read_audit_log(self):
        """True if it has found deletions that are yet to be judged."""
        for line in self.audit.take():
            if ONCE in line and "/exec?" in line:
                entry = json.loads(line)
                marker = re.search(rf"{ONCE}[-\w]+", urllib.parse.unquote(entry["requestURI"]))
                self.runs[marker.group()].add(entry["auditID"])
            elif '"verb":"delete' in line:
                entry = json.loads(line)
                if entry["responseStatus"]["code"] < 300:
                    self.deletions.append(entry["objectRef"])
        return bool(self.deletions)

    def _check_deletions(self):
        """What holds a tenant's data, or opens it, goes only after a claim that says Delete."""
        tenanted = [life for life in self.lives("NextcloudInstance") if tenants_of(life)]
        while self.deletions:
            deleted = self.deletions.pop()
            for life in tenanted:
                if holds_data_of(deleted, life[0]["metadata"]) and not self._may_go(life):
                    raise Violation(f"data was deleted without its policy: {deleted}")

    def _may_go(self, life):
        claim = self.mirrors["Nextcloud"].lives[tenants_of(life)[-1]][-1]
        pools = {pool[-1]["metadata"]["name"]: pool[-1] for pool in self.lives("NextcloudPool")}
        pool = pools.get(label(life[-1], "k8s.bnerd.com/pool"), {"spec": {}})
        default = pool["spec"].get("lifecycle", {}).get("reclaimPolicy")
        return is_going(claim) and claim["spec"].get("reclaimPolicy", default) == "Delete"

    def _check_claims(self):
        for life in self.lives("Nextcloud"):
            handed = {note(state, "instance") for state in life if note(state, "handed-over")}
            if len(handed) > 1:
                raise Violation(f"the claim {key_of(life[0])} was handed {handed}")
        living = [claim for claim in self.all("Nextcloud") if not is_going(claim)]
        served = Counter(note(claim, "instance") for claim in living if note(claim, "handed-over"))
        for instance, count in served.items():
            if count > 1:
                raise Violation(f"an instance had two tenants: {instance}")


def tenants_of(life):
    """The UIDs of the claims that an instance has served, in order."""
    return list(dict.fromkeys(filter(None, (note(state, "claim-uid") for state in life))))


def check_one_tenant(life):
    """It passes to another claim only while retained, and only to the one that it is offered to."""
    tenant = None
    for before, after in zip([life[0], *life], life, strict=False):
        offered = label(before, "assigned") == "retained" and note(before, "bind-to")
        newcomer = note(after, "claim-uid")
        if newcomer and tenant not in (None, newcomer) and offered != note(after, "claim"):
            claims = f"{note(before, 'claim')} and {note(after, 'claim')}"
            raise Violation(f"an instance had two tenants: {key_of(after)} went to {claims}")
        tenant = newcomer or tenant


def check_never_a_spare_again(life):
    is_spare = [label(state, "assigned") == "false" for state in life]
    if is_spare != sorted(is_spare, reverse=True):
        raise Violation(f"an instance returned to its pool: {key_of(life[0])}")


def check_each_task_has_one_job(lives):
    tasks = Counter((key_of(life[0]), note(life[0], "task")) for life in lives)
    for (job, task), count in tasks.items():
        if task and count > 1:
            raise Violation(f"a task ran twice: {task} of the Job {job}")


def has_ended(pod):
    """The kubelet reports the phase some time after the last container has exited."""
    states = [each["state"] for each in pod["status"].get("containerStatuses", [])]
    all_exited = states and all("terminated" in each for each in states)
    is_final = all_exited and pod["spec"].get("restartPolicy") == "Never"
    return is_final or pod["status"]["phase"] in ("Succeeded", "Failed")


def span_of(life, present):
    """The resourceVersions between which a pod was on a node and had not ended."""
    placed = [version_of(state) for state in life if state["spec"].get("nodeName")]
    ended = [version_of(each) for each in life if has_ended(each)]
    last = math.inf if life[0]["metadata"]["uid"] in present else version_of(life[-1])
    return min(placed, default=math.inf), min(ended, default=last)


def check_restores_run_alone(lives, present):
    """Neither Nextcloud nor its cron has a pod beside that of a restore or of its safety backup.

    `present` has the UIDs of the pods that still exist."""
    restores, nextclouds = [], defaultdict(list)
    for life in lives:
        if component_of(life[0]) in ("app", "cronjob"):
            nextclouds[instance_of(life[0])].append(life)
        elif component_of(life[0]) == "backup" and task_of(life[0]).endswith("restore"):
            restores.append(life)
    for restore in restores:
        for other in nextclouds[instance_of(restore[0])]:
            starts, ends = zip(span_of(restore, present), span_of(other, present), strict=True)
            if max(starts) < min(ends):
                raise Violation(f"{key_of(other[0])} ran beside the restore {key_of(restore[0])}")


def holds_data_of(deleted, instance):
    name, resource = deleted.get("name", ""), deleted["resource"]
    if resource == "namespaces":
        return name == instance["namespace"]
    parts = {
        "nextcloudinstances": [""],
        "persistentvolumeclaims": ["-nextcloud", "-postgresql"],
        "secrets": ["-initial-admin", "-postgresql"],
        "configmaps": ["-record"],
    }
    names = [instance["name"] + part for part in parts.get(resource, [])]
    return deleted.get("namespace") == instance["namespace"] and name in names


def await_rest(daemon, witness):
    """Restarts the operator, lets it look at everything once, and returns what it wrote."""
    jobs = {
        "NextcloudPool": ["pool"],
        "Nextcloud": ["claim"],
        "NextcloudInstance": ["instance", "release", "configure", "backup"],
        "NextcloudCommand": ["command"],
        "NextcloudBackup": ["backup-request"],
        "NextcloudRestore": ["restore-request"],
        "ApplicationInstallation": ["application"],
    }

    def has_looked():
        log = "\n".join(daemon.log.lines())
        wanted = [f"{job} {key_of(e)}" for k in jobs for e in witness.all(k) for job in jobs[k]]
        return all(f" {each}: done" in log for each in wanted)

    daemon.stop()  # which lets a job send its last event
    audit = daemon.lab.audit()
    daemon.start()
    eventually(has_looked)
    acts = audit.writes() + audit.execs() + audit.by_helm()
    return [f"{each['verb']} {each['requestURI']}" for each in acts]
