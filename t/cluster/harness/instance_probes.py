"""Asking things of an instance, and seeing what the operator and Nextcloud have done."""

import hashlib
import json
import secrets
import time

from harness.waiting import eventually
from harness.world import OPERATOR_NAMESPACE

# The spec.helm of a pod that starts as root, as those of earlier releases did.
AS_ROOT = {"values": {"nextcloud": {"securityContext": {"runAsUser": 0}}}}


def ask(subject, request):
    subject.annotate(request, secrets.token_hex(4))


def window(is_open):
    """A windowStart that is two hours or more from opening or closing, at any time of day."""
    return time.strftime("%H:%M", time.gmtime(time.time() + (-2 if is_open else 6) * 3600))


def hold_restart_slots(world, count):
    """As other instances would. Deleting one of the ConfigMaps frees its slot."""
    digests = [hashlib.sha256(str(slot).encode()).hexdigest()[:32] for slot in range(count)]
    metadata = {"labels": {"k8s.bnerd.com/lock": "restart-slot"}}
    return [
        world.create("ConfigMap", f"restart-slot-{each}", OPERATOR_NAMESPACE, metadata=metadata)
        for each in digests
    ]


def occ_calls(audit, instance):
    """The operator's calls, each as one line. Of a NextcloudCommand's, only the first word."""
    assert audit.debug_log, "mark the test debug_log"
    pod = f"occ in pod {instance.name}-"
    return [
        line.partition(pod)[2].partition(": ")[2].rstrip() for line in audit.debug_log.lines(pod)
    ]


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
    """Also in a pod that starts as root."""
    drop = 'set -- setpriv --reuid=www-data --regid=www-data --clear-groups "$@"'
    script = f'[ "$(id -u)" != 0 ] || {drop}; exec "$@"'
    return instance.exec("sh", "-c", script, "sh", *command, **options).stdout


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
