"""Staging faults on an instance's volume, and seeing what the operator does about them."""

import json
import secrets
import time
import urllib.parse
from pathlib import Path

from kube import Handle
from waiting import eventually


class Volume:
    """An instance's files, reached from the host, which is cheaper than an exec."""

    def __init__(self, instance):
        claim = instance.part("PersistentVolumeClaim", "nextcloud")
        name = eventually(lambda: (claim.get() or {}).get("spec", {}).get("volumeName"))
        self.root = Path(instance.kube.at("PersistentVolume", name).get()["spec"]["local"]["path"])

    def await_mark(self, name):
        eventually((self.root / "data" / name).exists)

    def before(self, command, php):
        """Runs PHP ahead of each such occ command. Returns the mark that it leaves first.

        `$first` is true the first time."""
        mark = secrets.token_hex(4)
        draft = self.root / "config/fault.draft"
        draft.write_text(
            f"<?php if (in_array('{command}', $_SERVER['argv'] ?? [], true)) {{"
            f" $first = !file_exists('/var/www/html/data/{mark}');"
            f" touch('/var/www/html/data/{mark}'); {php} }}"
        )
        draft.chmod(0o644)
        draft.rename(self.root / "config/fault.config.php")
        return mark

    def hold(self, command):
        """Keeps such an occ command waiting until mend()."""
        wait = "while (file_exists(__FILE__)) { usleep(50000); clearstatcache(); }"
        return self.before(command, wait)

    def mend(self):
        (self.root / "config/fault.config.php").unlink()


class Command(Handle):
    def await_end(self, phase, reason=None):
        """Returns its results."""
        eventually(lambda: self.condition("Complete").get("status") == "True")
        status, complete = self.status(), self.condition("Complete")
        assert (status["phase"], complete["reason"]) == (phase, reason or phase), status
        return status.get("results", [])

    def await_pending(self, reason):
        eventually(lambda: self.condition("Complete").get("reason") == reason)
        assert self.status()["phase"] == "Pending"


def command(subject, *commands, metadata=None, **spec):
    if "target" not in spec:
        spec["targetRef"] = {"kind": subject.kind, "name": subject.name}
    made = Command(
        subject.kube, "NextcloudCommand", f"occ-{secrets.token_hex(3)}", subject.namespace
    )
    spec["commands"] = commands
    subject.kube.create(made.kind, made.name, made.namespace, metadata, spec=spec)
    return made


def ask(subject, request):
    subject.annotate(request, secrets.token_hex(4))


def kill_pod(instance):
    """With hardly any time to finish what it is doing."""
    pod = instance.kube.at("Pod", instance.pods()[0]["metadata"]["name"], instance.namespace)
    instance.kube.request("DELETE", f"{pod.path}?gracePeriodSeconds=1")
    eventually(lambda: pod.get() is None)


def hooks(**scripts):
    """The spec.helm that gives the chart these hooks."""
    named = {name.replace("_", "-"): f"#!/bin/sh\n{script}\n" for name, script in scripts.items()}
    return {"values": {"nextcloud": {"hooks": named}}}


def window(is_open):
    """A windowStart that is two hours or more from opening or closing, at any time of day."""
    return time.strftime("%H:%M", time.gmtime(time.time() + (-2 if is_open else 6) * 3600))


def occ_calls(audit, instance):
    """What the operator has asked occ, each as one line."""
    calls = []
    for entry in audit.execs(instance.name):
        words = urllib.parse.parse_qs(urllib.parse.urlsplit(entry["requestURI"]).query)["command"]
        if "occ" in words:
            calls.append(" ".join(words[words.index("occ") + 2 :]))
    return calls


def events(subject, reason):
    """Their messages, sorted."""
    return sorted(
        event["message"]
        for event in subject.kube.list("Event", subject.namespace)
        if event["involvedObject"]["name"] == subject.name and event["reason"] == reason
    )


def await_condition(subject, kind, status, reason):
    """Returns its message."""

    def reached():
        condition = subject.condition(kind)
        assert (condition.get("status"), condition.get("reason")) == (status, reason), condition
        return condition["message"]

    return eventually(reached)


def await_check(instance):
    """Waits for an apps check that has begun after now, with short ticks."""
    for _ in range(2):
        seen = instance.status()["apps"]["lastCheckedAt"]
        eventually(lambda seen=seen: instance.status()["apps"]["lastCheckedAt"] != seen)


def enabled_apps(instance):
    return json.loads(instance.occ("app:list", "--output=json").splitlines()[-1])["enabled"]


def applied(instance):
    """What the configure job has noted in the record."""
    return json.loads(instance.part("ConfigMap", "record").get()["data"]["applied"])


def set_applied(instance, notes):
    instance.part("ConfigMap", "record").patch(data={"applied": json.dumps(notes)})


def as_web_user(instance, *command, **options):
    drop = ("setpriv", "--reuid=www-data", "--regid=www-data", "--clear-groups")
    return instance.exec(*drop, *command, **options).stdout


def sql(instance, statement, *values):
    """Runs it in Nextcloud's database, whichever that is, and returns the rows."""
    code = """require '/var/www/html/lib/base.php';
        $database = OCP\\Server::get(OCP\\IDBConnection::class);
        echo json_encode($database->executeQuery($argv[1], array_slice($argv, 2))->fetchAll());"""
    return json.loads(as_web_user(instance, "php", "-r", code, "--", statement, *map(str, values)))


def providers(instance):
    """Its OpenID Connect providers, by name."""
    lines = instance.occ("user_oidc:providers", "--output=json").splitlines()
    found = [json.loads(line) for line in lines if line.startswith("{")]
    return {each["identifier"]: each for each in found}


def await_new_pod(instance, before):
    """Waits until it is Ready on a pod other than those of this earlier incarnation()."""
    eventually(lambda: instance.status()["achieved"].get("pod") not in (None, *dict(before)))
    instance.await_ready()
