"""Copies of a tenant that the operator has made, written straight into the lab's etcd.

A copy has its own names, host, UIDs, times, addresses, token and passwords. All that follows from
those is worked out anew: digests, its cron's minute, the Secrets' data and the Helm release.
"""

import base64
import contextlib
import functools
import gzip
import hashlib
import ipaddress
import json
import os
import random
import re
import signal
import string
import struct
import subprocess
import time
import uuid
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path

import yaml

from fleet import is_suspended
from harness.kube import KINDS, ApiError, path_of
from harness.lab import CHECKOUT, run
from harness.waiting import eventually
from harness.world import Claim, Pool
from rig import Rig

# What the operator and Helm make for a tenant, and the API server for a Service.
COPIED = (
    *("Namespace", "Nextcloud", "NextcloudInstance", "ConfigMap", "Secret", "ServiceAccount"),
    *("RoleBinding", "NetworkPolicy", "ResourceQuota", "PersistentVolumeClaim", "IPAddress"),
    *("Service", "Ingress", "Deployment", "StatefulSet", "CronJob"),
)
OF_CONTROLLERS = ("kube-root-ca.crt", "default")  # in each namespace
ETCD_FOLDERS = {"Service": "services/specs", "Ingress": "ingress"}
MOST_PUTS, MOST_BYTES = 128, 1_400_000  # in one of etcd's transactions
MOST_LISTED = 100  # tenants, in a pool's status
COPIES_SERVICES = ipaddress.ip_network("10.202.128.0/17")  # half of the lab's

Maker = Callable[[], str]


def encode(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


@functools.lru_cache(8)
def compress(text: str) -> bytes:
    return gzip.compress(text.encode(), 1)


def encode_release(text: str) -> str:
    """Most of it is the chart, which is compressed only once, as a member of its own."""
    start, end = text.index('"chart":{'), text.rindex('"config":{')
    members = (text[:start], text[start:end], text[end:])
    return base64.b64encode(base64.b64encode(b"".join(map(compress, members)))).decode()


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def cron_minutes(instance_key: str) -> str:
    return f"{int(digest(instance_key)[:7], 16) % 5}-59/5"


def random_text(length: int) -> str:
    return "".join(random.choices(string.ascii_lowercase + string.digits, k=length))


def etcd_key(found: dict) -> str:
    kind, metadata = found["kind"], found["metadata"]
    version, resource = KINDS[kind]
    folder = f"k8s.bnerd.com/{resource}" if "bnerd" in version else ETCD_FOLDERS.get(kind, resource)
    return "/".join(
        filter(None, ("/registry", folder, metadata.get("namespace"), metadata["name"]))
    )


def list_objects(rig: Rig) -> dict[str, dict]:
    """By UID."""
    return {
        found["metadata"]["uid"]: {"apiVersion": KINDS[kind][0], "kind": kind, **found}
        for kind in COPIED
        for found in rig.kube.request("GET", path_of(kind))["items"]
        if found["metadata"]["name"] not in OF_CONTROLLERS
    }


class Model:
    """One tenant's objects as texts with gaps."""

    def __init__(self, objects: list[dict], digested: list[str]):
        self.age = 0  # of the last copy, in seconds
        self.makers = self._find_random_words(objects)
        self.sources = {digest(text): (digest, text) for text in digested}
        for secret in (each for each in objects if each["kind"] == "Secret"):
            for value in secret.get("data", {}).values():
                self.sources[value] = self._decode(secret, value)
        for each in objects:
            if each["kind"] == "NextcloudInstance":
                key = "{namespace}/{name}".format(**each["metadata"])
                self.sources[cron_minutes(key)] = (cron_minutes, key)
            del each["metadata"]["resourceVersion"]
        texts = {etcd_key(each): json.dumps(each, separators=(",", ":")) for each in objects}
        for stamp in set(re.findall(r"[-\d]{10}T[:\d]{8}Z", "".join(texts.values()))):
            self.makers[stamp] = self._earlier(stamp)
        words = sorted(filter(None, [*self.makers, *self.sources]), key=len, reverse=True)
        self.gaps = re.compile(f"({'|'.join(map(re.escape, words))})")
        self.pieces: dict[str, list[str]] = {}
        self.texts = texts

    @staticmethod
    def _decode(secret: dict, value: str) -> tuple[Callable[[str], str], str]:
        plain = base64.b64decode(value)
        if secret["type"] == "helm.sh/release.v1":
            return encode_release, gzip.decompress(base64.b64decode(plain)).decode()
        return encode, plain.decode()

    def _earlier(self, stamp: str) -> Maker:
        moment = datetime.fromisoformat(stamp).timestamp()
        return lambda: time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment - self.age))

    def _find_random_words(self, objects: list[dict]) -> dict[str, Maker]:
        words = yaml.safe_load((CHECKOUT / "conf/names.yaml").read_text())
        makers: dict[str, Maker] = {}
        taken = {each["metadata"]["name"] for each in objects}
        free = (each for each in map(str, COPIES_SERVICES.hosts()) if each not in taken)
        for each in objects:
            kind, metadata = each["kind"], each["metadata"]
            makers[metadata["uid"]] = lambda: str(uuid.uuid4())
            if kind == "IPAddress":
                makers[metadata["name"]] = lambda: next(free)
            elif kind == "NextcloudInstance":
                self.instance_name = metadata["name"]
                makers[metadata["name"]] = lambda: "-".join(
                    [
                        "nc",
                        *(random.choice(words[k]) for k in ("adjectives", "nouns")),
                        random_text(6),
                    ]
                )
            elif kind == "Nextcloud":
                self.claim_name, self.claim_namespace = metadata["name"], metadata["namespace"]
                makers[self.claim_name] = lambda: f"cloud-{random_text(8)}"
                makers[self.claim_namespace] = lambda: f"tenant-{random_text(8)}"
                makers[metadata["annotations"]["k8s.bnerd.com/binding-token"]] = lambda: (
                    random_text(32)
                )
            for key, value in each.get("data", {}).items() if kind == "Secret" else ():
                if "password" in key and value:
                    makers[base64.b64decode(value).decode()] = lambda: random_text(32)
        return makers

    def _fill(self, text: str, filled: dict[str, str]) -> str:
        if text not in self.pieces:
            self.pieces[text] = self.gaps.split(text)
        pieces = self.pieces[text].copy()
        for word in pieces[1::2]:
            if word in filled:
                continue
            if word in self.makers:
                filled[word] = self.makers[word]()
            else:
                derive, source = self.sources[word]
                filled[word] = derive(self._fill(source, filled))
        pieces[1::2] = [filled[word] for word in pieces[1::2]]
        return "".join(pieces)

    def copy(self) -> tuple[dict[str, str], dict[str, str]]:
        """Gives its word for each of the model's, and its objects by their keys in etcd."""
        self.age, filled = self.age + 600, {}
        objects = {self._fill(k, filled): self._fill(v, filled) for k, v in self.texts.items()}
        return filled, objects


def field(number: int, content: bytes) -> bytes:
    """In protobuf's encoding."""
    head, length = bytearray([number << 3 | 2]), len(content)
    while length > 0x7F:
        head.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*head, length]) + content


def transactions(objects: Iterator[tuple[str, str]]) -> Iterator[bytes]:
    """Each is an etcdserverpb.TxnRequest of puts."""
    puts, size = [], 0
    for key, text in objects:
        put = field(2, field(2, field(1, key.encode()) + field(2, text.encode())))
        if len(puts) == MOST_PUTS or size + len(put) > MOST_BYTES:
            yield b"".join(puts)
            puts, size = [], 0
        puts.append(put)
        size += len(put)
    yield b"".join(puts)


def commit(transaction: bytes) -> None:
    """Over gRPC, since etcd reads its JSON gateway's requests many times slower."""
    answer = subprocess.run(
        [
            *("curl", "--silent", "--include", "--http2-prior-knowledge", "--data-binary", "@-"),
            *("--header", "Content-Type: application/grpc", "--header", "TE: trailers"),
            "http://127.0.0.1:2379/etcdserverpb.KV/Txn",
        ],
        input=struct.pack("!?I", False, len(transaction)) + transaction,
        capture_output=True,
        check=True,
    ).stdout
    assert b"grpc-status: 0" in answer, answer[-300:]


class Seeder:
    """Leaves the operator stopped, and the lab without its controller manager."""

    def __init__(self, rig: Rig, pool: Pool):
        self.rig, operator, log = rig, rig.operator, rig.folder / "digests"
        library = rig.folder / "log_digests.so"
        source = Path(__file__).with_name("log_digests.c")
        run("cc", "-shared", "-fPIC", "-o", library, source, "-lcrypto")
        operator.stop()
        usual = operator.environment
        operator.environment = usual | {"LD_PRELOAD": library, "DIGEST_LOG": log}
        operator.start()

        before, name = list_objects(rig), rig.world.name("cloud")
        host = {"host": f"{name}.example.com"}
        claim = rig.world.claim(pool, name, rig.world.new_namespace(), replicas=0, ingress=host)
        eventually(lambda: is_suspended(claim.get()))
        rig.await_quiet(limit=5)
        operator.stop()
        operator.environment = usual

        objects = [each for uid, each in list_objects(rig).items() if uid not in before]
        self.model = Model(objects, list(set(log.read_text().split("\0"))))
        self.pool, self.tenants, self.objects_each = pool, [claim], len(objects)
        # It would give each copy a ReplicaSet, an account and more that the operator never sees.
        os.kill(int((rig.lab.folder / "kube-controller-manager.pid").read_text()), signal.SIGKILL)

    def _copies(self, count: int, instances: list[str]) -> Iterator[tuple[str, str]]:
        for _ in range(count):
            filled, objects = self.model.copy()
            claim = (filled[self.model.claim_name], filled[self.model.claim_namespace])
            self.tenants.append(Claim(self.rig.lab, *claim))
            instances.append(filled[self.model.instance_name])
            yield from objects.items()

    def _tell_pool(self, instances: list[str]) -> None:
        """Its status counts the tenants, and lists the newest. Each copy is older than the last."""
        listed = self.pool.status()["instances"] + [
            {"name": name, "namespace": name, "phase": "Suspended", "assigned": True}
            for name in instances
        ]
        status = {"assigned": len(self.tenants), "instances": listed[:MOST_LISTED]}
        self.rig.kube.merge(f"{self.pool.path}/status", status=status)

    def _is_served(self, kind: str) -> bool:
        """The API server answers a list with 504 while its cache is behind."""
        with contextlib.suppress(ApiError):
            return bool(self.rig.kube.request("GET", f"{path_of(kind)}?limit=1"))
        return False

    def grow_to(self, size: int) -> None:
        """The API server keeps running: it gives up a start that takes more than a minute."""
        instances: list[str] = []
        for transaction in transactions(self._copies(size - len(self.tenants), instances)):
            commit(transaction)
        for kind in COPIED:
            eventually(functools.partial(self._is_served, kind), timeout=900)
        self._tell_pool(instances)
        self.rig.await_quiet()
