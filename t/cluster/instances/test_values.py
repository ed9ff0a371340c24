"""Values files for the official chart, pasted into helm.values or converted by the plugin."""

import itertools
import json
import os
import secrets

import pytest
import yaml

from harness.instance_probes import await_condition
from harness.lab import merged, run
from harness.plugin import Plugin
from harness.real import REAL
from harness.waiting import eventually
from harness.world import Claim

CHART = os.environ.get("LAB_NEXTCLOUD_CHART")


@pytest.mark.thorough
def test_refusals_come_in_one_message_and_unknown_values_are_named(world):
    refused = {
        "internalDatabase": {"enabled": False},
        "externalDatabase": {"enabled": True, "host": "db.example.test", "password": "hunter2"},
        "nextcloud": {"mail": {"enabled": True}, "trustedDomains": ["two.example.test"]},
    }
    instance = world.instance(replicas=0, helm={"values": refused})
    pool = world.pool(1, {"helm": {"values": refused}})

    for message in (each.await_failure("InvalidSpec") for each in (instance, pool)):
        assert "values.externalDatabase (use spec.database" in message
        assert "values.nextcloud.mail (use spec.mail" in message
        assert "values.nextcloud.trustedDomains (use spec.ingress.host and" in message
        assert "hunter2" not in message
    assert not instance.part("Deployment").get() and not pool.spares()

    instance.change(helm=None).await_phase("Suspended")
    instance.change(helm={"values": {"nextcloud": {"extraEnvs": ["a"]}}})
    await_condition(instance, "ValuesAccepted", "False", "UnknownValues")
    assert "nextcloud.extraEnvs" in instance.condition("ValuesAccepted")["message"]
    eventually(lambda: "UnknownValues" in instance.warnings())
    instance.change(helm={"values": refused}).await_failure("InvalidSpec")


@pytest.mark.thorough
def test_the_plugin_makes_a_tenant_from_a_values_file(lab, world, tmp_path):
    host, alias, password = world.host(), world.host(), secrets.token_hex(12)
    old = world.secret({"nextcloud-username": "ada", "nextcloud-password": password})
    smtp = {"host": "smtp.lab.test", "name": "cloud", "password": "hunter2"}
    old.patch(
        stringData={f"smtp-{key}": "smtp.lab.test" for key in ("host", "username", "password")}
    )
    values = {
        "nextcloud": {
            "host": host,
            "trustedDomains": [host, alias],
            "existingSecret": {"enabled": True, "secretName": old.name},
            "mail": {"enabled": True, "fromAddress": "cloud", "domain": "lab.test", "smtp": smtp},
        },
        "ingress": {"enabled": True},
        "cronjob": {"enabled": True},
        "hpa": {"enabled": True},
    }
    (file := tmp_path / "values.yaml").write_text(yaml.safe_dump(values))
    plugin = Plugin(lab, "-n", world.namespace)
    words = ("create", "files", "--profile", "development", "--from-values", file)

    printed = plugin(*words, "--dry-run")
    kinds = [each["kind"] for each in yaml.safe_load_all(printed.stdout)]
    assert kinds == ["Secret", "Secret", "Nextcloud"]
    assert "hpa: use spec.replicas" in printed.stderr and password not in printed.stderr
    lab.kubectl("apply", "--dry-run=server", "--validate=strict", "-f-", input=printed.stdout)
    assert not lab.kube.at("Secret", "files-admin-login", world.namespace).get()

    plugin(*words, "--reclaim-policy", "Delete")
    instance = Claim(lab, "files", world.namespace).await_ready().instance()
    login = {"username": "ada", "password": password}
    assert instance.dav("PROPFIND", login=login, host=alias)[0] == 207
    assert instance.config()["mail_smtphost"] == "smtp.lab.test"
    assert "exists already" in plugin(*words, exits=1).stderr


def defaults_of_the_chart():
    return yaml.safe_load(run("helm", "show", "values", CHART).stdout)


def render(values, instance):
    place = (instance.name, CHART, "-n", instance.namespace)
    return run("helm", "template", *place, "-f-", input=json.dumps(values)).stdout


def released_values(instance):
    record = instance.part("ConfigMap", "record")
    release = eventually(lambda: (record.get() or {}).get("data", {}).get("release"))
    return json.loads(release)["values"]


def marked(value, path, marks, numbers):
    """With every feature on, and every leaf a value that is found nowhere else."""
    if isinstance(value, dict) and value:
        return {key: marked(each, (*path, key), marks, numbers) for key, each in value.items()}
    if isinstance(value, bool):
        return True
    number = next(numbers)
    marks[".".join(path)] = mark = str(number) if isinstance(value, int) else f"mark{number}"
    if path[-1] == "lifecycle":
        return {"postStartCommand": [mark]}
    if path[-1].startswith("extra") and not isinstance(value, str):
        return [{"name": mark, "mountPath": f"/{mark}"}]
    if isinstance(value, dict):
        return {mark: mark}
    if isinstance(value, list):
        are_texts = path[-1] == "pullSecrets" or (value and isinstance(value[0], str))
        return [mark] if are_texts else [{"name": mark}]
    return number if isinstance(value, int) else mark


def without(values, path):
    *parents, key = path.split(".")
    for parent in parents:
        values = values[parent]
    del values[key]


@pytest.mark.real
@pytest.mark.skipif(not CHART, reason="needs the official chart")
def test_every_value_of_the_chart_takes_effect_or_is_refused(world):
    marks = {}
    values = marked(defaults_of_the_chart(), (), marks, itertools.count(41000))
    # These few can be only one of a few words.
    for path in (
        "image.flavor",
        "image.tag",
        "cronjob.type",
        "persistence.size",
        "persistence.accessMode",
    ):
        without(values, path)
    values["image"]["flavor"] = "fpm"
    instance = world.instance(replicas=0, helm={"values": values})

    message = instance.await_failure("InvalidSpec")
    assert "no such value" not in message and " more;" not in message, message
    for part in message.split("spec.helm.values.")[1:]:
        without(values, part.partition(" ")[0])

    for cron in ("cronjob", "sidecar"):
        theirs = merged(values, {"cronjob": {"type": cron}})
        if cron == "cronjob":
            without(theirs := json.loads(json.dumps(theirs)), "persistence.hostPath")
            without(theirs, "persistence.nextcloudData.hostPath")
        accepted = world.instance(replicas=0, helm={"values": theirs})
        ours = merged(released_values(accepted), {"cronjob": {"enabled": True}})
        alone, mixed = render(theirs, accepted), render(ours, accepted)
        shown = [path for path, mark in marks.items() if mark in alone]
        assert len(shown) > 100
        assert [path for path in shown if marks[path] not in mixed] == []


@pytest.mark.real
@pytest.mark.skipif(
    not REAL, reason="the stand-in has no serverinfo app, and its chart no exporter"
)
def test_a_whole_pasted_file_runs_with_its_exporter_and_sidecar(world):
    config = "<?php\n$CONFIG = ['default_phone_region' => 'FR'];"
    changes = {
        "persistence": {"enabled": True, "size": "2Gi"},
        "cronjob": {"enabled": True},
        "metrics": {"enabled": True, "replicaCount": 0},
        "nextcloud": {
            "configs": {"own.config.php": config},
            "phpConfigs": {"zz-own.ini": "max_input_vars=4321"},
            "hooks": {"before-starting": "#!/usr/bin/env php\n<?php touch('/tmp/hook-ran');"},
        },
    }
    admin = world.secret({"username": "ada", "password": secrets.token_hex(12)})
    instance = world.instance(
        admin={"credentialsSecret": admin.name},
        helm={"values": merged(defaults_of_the_chart(), changes)},
    ).await_ready()

    assert not instance.condition("ValuesAccepted")
    assert instance.config()["default_phone_region"] == "FR"
    assert instance.exec("php", "-r", "echo ini_get('max_input_vars');").stdout == "4321"
    instance.exec("test", "-f", "/tmp/hook-ran")
    names = [each["name"] for each in instance.pods()[0]["status"]["containerStatuses"]]
    assert sorted(names) == ["nextcloud", "nextcloud-cron"]

    # What the exporter would ask, as its Deployment tells it to.
    (exporter,) = instance.part("Deployment", "metrics").get()["spec"]["template"]["spec"][
        "containers"
    ]
    variables = {each["name"]: each for each in exporter["env"]}
    source = variables["NEXTCLOUD_AUTH_TOKEN"]["valueFrom"]["secretKeyRef"]
    token = instance.kube.at("Secret", source["name"], instance.namespace).secret_data()[
        source["key"]
    ]
    host = variables["NEXTCLOUD_SERVER"]["value"].removeprefix("http://")
    for given, status in ((token, 200), ("wrong", 401)):
        headers = {"NC-Token": given, "OCS-APIRequest": "true"}
        path = "/ocs/v2.php/apps/serverinfo/api/v1/info?format=json&skipUpdate=true"
        assert instance.http("GET", path, host=host, headers=headers)[0] == status
