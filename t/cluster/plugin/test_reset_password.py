"""kubectl nextcloud reset-password."""

import json
import subprocess

import pytest

from harness.faults.leaks import PUBLIC_KINDS, Marks
from harness.instance_probes import await_condition
from harness.plugin import Plugin
from harness.waiting import TIMEOUT

pytestmark = [pytest.mark.thorough, pytest.mark.real]

ODD = ' Zoë\'s "own" $HOME ?> \\n '


def given(plugin, password, *words):
    """The exit code, and all that it prints."""
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with plugin.started("reset-password", "--password-stdin", *words, **streams) as process:
        output = process.communicate(f"{password}\r\n", timeout=TIMEOUT)[0]
        return process.returncode, output


def test_a_new_password_works_at_once_and_is_only_in_secrets(lab, world):
    plugin, marks = Plugin(lab, "-n", world.namespace), Marks()
    claim = world.claim(name="files").await_ready()
    instance, first = claim.instance(), claim.login()
    pods, audit, log = instance.incarnation(), lab.audit(), lab.log()

    def works(username, password):
        login = {"username": username, "password": password}
        return instance.dav("PROPFIND", login=login, headers={"Depth": "0"})[0] == 207

    made = plugin.json("reset-password", "files")
    assert plugin.json("credentials", "files")["password"] == made["password"]
    assert works(first["username"], marks.add("the admin's", made["password"]))
    assert not works(**first)

    code, output = given(plugin, "short", "files")
    assert (code, "stays as it was" in output, "10 characters" in output) == (1, True, True), output
    assert claim.await_ready().login()["password"] == made["password"]
    assert works(first["username"], made["password"])

    instance.occ("user:add", "--generate-password", "ada")
    adas = plugin.json("reset-password", "files", "ada")["password"]
    assert works("ada", marks.add("ada's", adas))
    chosen = ODD + marks.new("a given one")
    code, output = given(plugin, chosen, "files", "ada")
    assert (code, marks.found_in({"output": output})) == (0, {}), output
    assert works("ada", chosen)
    assert "does not exist" in plugin("reset-password", "files", "nobody", exits=1).stderr

    own = world.secret({"username": "boss", "password": marks.new("the first of its own")})
    claim.change(admin={"credentialsSecret": own.name}).await_ready()
    assert given(plugin, chosen, "files", "Boss")[0] == 0
    assert own.secret_data()["password"] == claim.login()["password"] == chosen
    assert works("boss", chosen)
    other = world.claim(replicas=0, admin={"credentialsSecret": own.name})
    assert other.name in plugin("reset-password", "files", exits=1).stderr

    spec = {"target": {"name": "files"}, "commands": ["status"], "passwordSecret": own.name}
    command = world.kube.create("NextcloudCommand", "peek", world.namespace, spec=spec)
    await_condition(command, "Complete", "True", "SecretNotFound")
    names = [each["metadata"]["name"] for each in world.kube.list("Secret", world.namespace)]
    assert sorted(names) == sorted([own.name, claim.status()["adminSecret"]])
    places = {kind: json.dumps(world.kube.list(kind)) for kind in PUBLIC_KINDS}
    assert not marks.found_in(
        {**places, "audit": "".join(audit.lines()), "log": "".join(log.lines())}
    )
    assert instance.incarnation() == pods
