"""Gives every volume claim of a lab a folder, and removes the folder after the claim.

Usage: provisioner.py API_URL DIR
"""

import http.client
import json
import shutil
import ssl
import sys
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any

NAME = "lab.test/folder"
ASKED_OF = "volume.kubernetes.io/storage-provisioner"
PROVISIONED_BY = "pv.kubernetes.io/provisioned-by"
ANY_NODE = {"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "Exists"}]}

Object = dict[str, Any]


class Provisioner:
    def __init__(self, url: str, lab: Path) -> None:
        self.url = url
        self.volumes = lab / "volumes"
        self.token = (lab / "etc/tokens.csv").read_text().split(",")[0]
        self.tls = ssl.create_default_context(cafile=lab / "ca.crt")

    def open(self, method: str, path: str, body: Object | None = None) -> http.client.HTTPResponse:
        kind = "merge-patch+json" if method == "PATCH" else "json"
        request = urllib.request.Request(
            self.url + path,
            method=method,
            data=None if body is None else json.dumps(body).encode(),
            headers={
                "Authorization": f"Bearer {self.token}",
                "Content-Type": f"application/{kind}",
            },
        )
        response: http.client.HTTPResponse = urllib.request.urlopen(request, context=self.tls)
        return response

    def call(self, method: str, path: str, body: Object | None = None) -> Object:
        with self.open(method, path, body) as response:
            answer: Object = json.load(response)
        return answer

    def follow(self, resource: str, handle: Callable[[Object], None]) -> None:
        """A new watch begins with every object, so starting over retries whatever failed."""
        while True:
            try:
                with self.open("GET", f"/api/v1/{resource}?watch&timeoutSeconds=30") as events:
                    for line in events:
                        event = json.loads(line)
                        if event["type"] in ("ADDED", "MODIFIED"):
                            attempt(handle, event["object"])
            except (OSError, ValueError, http.client.HTTPException) as error:
                print(f"{resource}: {error}; watching again", file=sys.stderr)
                time.sleep(1)

    def claim_changed(self, claim: Object) -> None:
        metadata = claim["metadata"]
        if metadata.get("annotations", {}).get(ASKED_OF) != NAME or "deletionTimestamp" in metadata:
            return
        size = {"storage": claim["spec"]["resources"]["requests"]["storage"]}
        if "volumeName" not in claim["spec"]:
            self.provision(claim, size)
        elif claim["status"].get("capacity", size) != size:
            self.expand(claim, size)

    def provision(self, claim: Object, size: Object) -> None:
        name = f"pvc-{claim['metadata']['uid']}"
        class_name = claim["spec"]["storageClassName"]
        storage_class = self.call("GET", f"/apis/storage.k8s.io/v1/storageclasses/{class_name}")
        (self.volumes / name).mkdir(exist_ok=True)
        volume = {
            "metadata": {"name": name, "annotations": {PROVISIONED_BY: NAME}},
            "spec": {
                "claimRef": {key: claim["metadata"][key] for key in ("namespace", "name", "uid")},
                "storageClassName": class_name,
                "persistentVolumeReclaimPolicy": storage_class["reclaimPolicy"],
                "accessModes": claim["spec"]["accessModes"],
                "capacity": size,
                "local": {"path": str(self.volumes / name)},
                "nodeAffinity": {"required": {"nodeSelectorTerms": [ANY_NODE]}},
            },
        }
        self.call("POST", "/api/v1/persistentvolumes", volume)

    def expand(self, claim: Object, size: Object) -> None:
        """A folder has no size, so only the books change."""
        volume = f"/api/v1/persistentvolumes/{claim['spec']['volumeName']}"
        path = "/api/v1/namespaces/{namespace}/persistentvolumeclaims/{name}/status"
        self.call("PATCH", volume, {"spec": {"capacity": size}})
        self.call("PATCH", path.format_map(claim["metadata"]), {"status": {"capacity": size}})

    def volume_changed(self, volume: Object) -> None:
        name = volume["metadata"]["name"]
        if (
            volume["metadata"].get("annotations", {}).get(PROVISIONED_BY) == NAME
            and volume["status"].get("phase") == "Released"
            and volume["spec"]["persistentVolumeReclaimPolicy"] == "Delete"
        ):
            if (self.volumes / name).exists():
                shutil.rmtree(self.volumes / name)
            self.call("DELETE", f"/api/v1/persistentvolumes/{name}")


def attempt(handle: Callable[[Object], None], item: Object) -> None:
    """Keeps one object's trouble from holding up the others."""
    try:
        handle(item)
    except OSError as error:
        already_done = isinstance(error, urllib.error.HTTPError) and error.code in (
            404,
            409,
        )
        if not already_done:
            print(f"{item['metadata']['name']}: {error}; will try again", file=sys.stderr)


def main() -> None:
    provisioner = Provisioner(sys.argv[1], Path(sys.argv[2]))
    volumes = ("persistentvolumes", provisioner.volume_changed)
    threading.Thread(target=provisioner.follow, args=volumes, daemon=True).start()
    provisioner.follow("persistentvolumeclaims", provisioner.claim_changed)


if __name__ == "__main__":
    main()
