"""Saves what a release has stored for an instance, as a fixture for t/unit/releases.c."""

import base64
import json

from harness.lab import CHECKOUT

FIXTURES = CHECKOUT / "t/unit/fixtures"


def without_managed_fields(found):
    found["metadata"].pop("managedFields", None)
    return found


def save_record(release, title, instance):
    kube, stored = instance.kube, instance.get()
    fixture = {
        "instance": without_managed_fields(stored),
        "record": without_managed_fields(instance.part("ConfigMap", "record").get()),
        "profile": without_managed_fields(
            kube.at("NextcloudProfile", stored["spec"]["profile"]).get()
        ),
        "versionMap": without_managed_fields(kube.at("NextcloudVersionMap", "default").get()),
    }
    database = instance.part("Secret", "copy-database")
    if database.get():
        place = {key: database.secret_data()[key] for key in ("address", "name")}
        fixture["credentials"] = {"database": place}

    text = json.dumps(fixture, indent=1, sort_keys=True) + "\n"
    for secret in kube.list("Secret", instance.namespace, "k8s.bnerd.com/instance"):
        for key, value in secret["data"].items():
            if "password" in key.lower():
                assert base64.b64decode(value).decode() not in text, secret["metadata"]["name"]
    (FIXTURES / release.name).mkdir(exist_ok=True)
    (FIXTURES / release.name / f"{title}.json").write_text(text)
