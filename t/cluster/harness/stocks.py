"""Stocks of Secrets as a host fills them, and S3 keys that open one tenant's objects."""

import secrets

from harness.servers import S3_LOGIN
from harness.world import OPERATOR_NAMESPACE

MAIL = {"fromAddress": "cloud", "domain": "example.com", "smtpHost": "smtp.lab.test"}
SHARING_ALLOWED = {"nextcloud": {"tenants": {"allow": ["sharedLogins"]}}}


def unknown_key(**values):
    """The values of an S3 Secret for an instance without pods. No server knows its key."""
    key = f"key-{secrets.token_hex(4)}"
    login = {"endpoint": S3_LOGIN["endpoint"], "accessKey": key, "secretKey": f"{key}-secret"}
    return {**login, "bucket": key, **values}


def own_key(lab, **place):
    """The same for a key that opens a new bucket, or else `bucket` and only its `prefix`."""
    values = unknown_key(**place)
    scope = "/".join(values[key] for key in ("bucket", "prefix") if key in values)
    lab.add("s3")
    lab.cluster("add-s3-key", values["accessKey"], scope)
    return values


def opens(lab, login, path):
    """Whether the S3 server lets this login list BUCKET/PREFIX."""
    flags = ["--config=/dev/null", "--s3-provider=Other", f"--s3-endpoint={login['endpoint']}"]
    flags += [f"--s3-access-key-id={login['accessKey']}", "--retries=1"]
    flags += [f"--s3-secret-access-key={login['secretKey']}", "--low-level-retries=1"]
    return lab.run("rclone", *flags, "lsf", f":s3:{path}", check=False).returncode == 0


def login_of(instance, purpose="s3"):
    """What its copy holds."""
    copy = instance.part("Secret", f"copy-{purpose}")
    return copy.secret_data() if copy.get() else None


class Stock:
    def __init__(self, world):
        self.world, self.labels = world, {"stock": world.name("stock")}
        self.field = {"credentialsSelector": {"matchLabels": self.labels}}

    def add(self, values, name=None, bind_to=None):
        annotations = {"k8s.bnerd.com/bind-to": bind_to} if bind_to else {}
        return self.world.create(
            "Secret",
            name or self.world.name("login"),
            OPERATOR_NAMESPACE,
            metadata={"labels": self.labels, "annotations": annotations},
            stringData=values,
        )
