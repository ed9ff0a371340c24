"""kubectl nextcloud logs."""

import json
import signal

import pytest

from harness.instance_probes import as_web_user
from harness.plugin import Plugin, grant, read_until
from harness.real import REAL
from harness.waiting import eventually

LOG = "/var/www/html/data/nextcloud.log"
UNRULY = "red\x1b[31m\x9b\u202e\x07\nline"


def entry(message):
    return json.dumps({"level": 2, "time": "noon", "app": "files", "message": message})


def append(instance, *lines, path=LOG, first=":"):
    text = "".join(f"{line}\n" for line in lines)
    as_web_user(instance, "sh", "-c", f"{first}; cat >>{path}", input=text)


@pytest.mark.real
@pytest.mark.thorough
def test_logs_shows_and_follows_the_log_wherever_it_goes(lab, world):
    claim = world.claim().await_ready()
    instance, plugin = claim.instance(), Plugin(lab, "-n", world.namespace)

    def logs(*flags, **options):
        return plugin("logs", claim.name, *flags, **options)

    logs()
    if REAL:
        assert instance.dav("PROPFIND", login={"username": "eve", "password": "guess"})[0] == 401
        assert "warning [core] Login failed: 'eve'" in logs().stdout

    append(instance, "x" * (3 << 20), entry("first"), entry(UNRULY), "raw\x1b[2J\0text")
    assert logs("--tail", 3).stdout.splitlines() == [
        "noon warning [files] first",
        r"noon warning [files] red\u001b[31m\u009b\u202e\u0007\u000aline",
        r"raw\u001b[2J?text",
    ]
    assert not logs("--tail", 0).stdout
    entries = [json.loads(line) for line in logs("-o", "json").stdout.splitlines()]
    assert [each["message"] for each in entries[-2:]] == [UNRULY, "raw\x1b[2J?text"]
    assert len(entries[-4]["message"]) < 1 << 20

    with plugin.started("logs", claim.name, "-f", "--tail", 1) as follower:
        seen = read_until(follower.stdout, "text")
        rotate = f"echo 'mark before' >>{LOG}; mv {LOG} {LOG}.1"
        append(instance, "mark rotated", first=rotate)
        seen += read_until(follower.stdout, "mark rotated")
        instance.delete_pod()
        read_until(follower.stderr, "Waiting for a pod")
        eventually(
            lambda: instance.pods()[0]["status"]["phase"] == "Running" if instance.pods() else None
        )
        append(instance, "mark replaced")
        seen += read_until(follower.stdout, "mark replaced")
        follower.send_signal(signal.SIGINT)
        assert follower.wait() == 130
    assert seen.count("mark ") == 3 and "mark before" in seen and "first" not in seen, seen
    readers = "cat /proc/[0-9]*/cmdline | grep -ac 'display_error[s]=stderr'; true"
    eventually(lambda: instance.exec("sh", "-c", readers).stdout.strip() == "0")

    claim.await_ready()
    instance.occ("config:system:set", "logfile", "--value=/tmp/other.log")
    append(instance, "elsewhere", path="/tmp/other.log")
    assert "elsewhere" in logs().stdout
    instance.occ("config:system:set", "log_type", "--value=errorlog")
    assert "log_type is errorlog" in logs("--follow", exits=1).stderr

    grant(world, "baker", "nextcloud-tenant")
    eventually(lambda: "you may not read its log" in logs("--as", "baker", "-f", exits=1).stderr)
