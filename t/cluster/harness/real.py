"""Whether the tests' labs get a real Nextcloud in place of the stand-in, and what that can do."""

import json
import os
import tarfile

ARCHIVES = os.environ.get("LAB_NEXTCLOUD_IMAGES", "").split()
REAL = bool(ARCHIVES)
MAJORS = (32, 33, 34)


def environments(archive):
    """The variables of each image in it."""
    with tarfile.open(archive) as tar:
        for image in json.load(tar.extractfile("manifest.json")):
            yield json.load(tar.extractfile(image["Config"]))["config"].get("Env", [])


def has_app_store():
    """No route leads to Nextcloud's own, so a real image has one only if it names another."""
    return all(
        any(variable.startswith("NC_appstoreurl=") for variable in environment)
        for archive in ARCHIVES
        for environment in environments(archive)
    )
