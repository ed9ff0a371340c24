"""A Nextcloud that plain Helm has installed from the chart, without the operator."""

import json
import shlex

from harness.waiting import eventually
from harness.world import Instance

CHARTS = "http://127.0.0.1:8879"
SOON = {"initialDelaySeconds": 0, "periodSeconds": 1}


class PlainRelease(Instance):
    """It answers as an instance does, as far as that needs no custom resource."""

    def __init__(self, world, database=None, values=None, **nextcloud):
        """`database` is a type and a login, as servers.py has it. The default is SQLite."""
        super().__init__(world.lab, "nextcloud", world.new_namespace())
        registry, _, rest = self.lab.images[33].partition("/")
        repository, _, tag = rest.partition(":")
        values = {
            "image": {"registry": registry, "repository": repository, "tag": tag},
            "nextcloud": {"host": "localhost", **self.login(), **nextcloud},
            "readinessProbe": SOON,
            "livenessProbe": {"enabled": False},
            **(values or {}),
        }
        if database:
            kind, login = database
            values["internalDatabase"] = {"enabled": False}
            values["externalDatabase"] = {"enabled": True, "type": kind, "database": login["name"]}
            values["externalDatabase"] |= {key: login[key] for key in ("host", "user", "password")}
        place = ["--repo", CHARTS, "--namespace", self.namespace]
        self.lab.run(
            "helm", "install", self.name, "nextcloud", *place, "-f", "-", input=json.dumps(values)
        )

    def login(self):
        return {"username": "founder", "password": "as before the move"}

    def pods(self, component="app"):
        return self.kube.list("Pod", self.namespace, f"app.kubernetes.io/component={component}")

    def await_ready(self):
        eventually(lambda: self.part("Deployment").status().get("readyReplicas"))
        return self

    def occ(self, *arguments, **options):
        """The chart runs its container as root, and occ must not be."""
        script = "posix_setgid(33); posix_setuid(33);"
        script += " passthru(stream_get_contents(STDIN), $code); exit($code);"
        line = shlex.join(["php", "/var/www/html/occ", *arguments])
        return self.exec("php", "-r", script, input=line, **options).stdout.strip()
