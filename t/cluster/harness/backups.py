"""Backups into the lab's S3 server, and the requests that take and restore them."""

from datetime import date

from harness import servers
from harness.waiting import eventually
from harness.world import World

PASSPHRASE = "the passphrase of the tests"

# Half a year away, so that only requests start a backup.
NOT_SOON = f"0 0 1 {(date.today().month + 5) % 12 + 1} *"


def settings(world, bucket="backups", **more):
    """An instance's spec.backups, with a new Secret in the test's namespace."""
    login = servers.bucket_login(world.lab, bucket)
    keys = {key: login[key] for key in ("accessKey", "secretKey")}
    secret = world.secret({**keys, "password": PASSPHRASE})
    place = {"endpoint": login["endpoint"], "bucket": bucket, "credentialsSecret": secret.name}
    return {"data": {"enabled": True, "schedule": NOT_SOON, **place, **more}}


def request(kind, target, **spec):
    spec["targetRef"] = {"kind": target.kind, "name": target.name}
    return target.kube.create(kind, World.name(kind.lower()), target.namespace, spec=spec)


def back_up(target):
    return request("NextcloudBackup", target)


def restore(target, snapshot, **spec):
    return request("NextcloudRestore", target, snapshot=snapshot, **spec)


def await_success(request):
    """Gives its status."""
    eventually(lambda: request.condition("Complete").get("status") == "True")
    status = request.status()
    assert status["phase"] == "Succeeded", f"{request}: {status}"
    return status


def await_listed(target, snapshot):
    """Gives its entry in status.backups."""

    def entry():
        listed = target.status().get("backups", {}).get("snapshots", [])
        return next((each for each in listed if each["id"] == snapshot), None)

    return eventually(entry)


def delete_volume(instance):
    """Its claim stays until the pod has gone."""
    claim = instance.part("PersistentVolumeClaim", "nextcloud")
    claim.delete()
    instance.delete_pod()
    eventually(lambda: claim.get() is None)
    instance.await_failure("VolumeLost")
