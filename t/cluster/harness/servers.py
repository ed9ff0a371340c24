"""Real servers that the operator does not manage: databases, Redis, and the lab's S3."""

from harness.waiting import eventually

S3_LOGIN = {"endpoint": "http://10.200.0.1:8333", "accessKey": "lab", "secretKey": "lab-secret"}


class Server:
    def __init__(self, world, image, port, env=None, args=None):
        self.lab, self.namespace, self.name = world.lab, world.namespace, world.name("server")
        self.host = f"{self.name}.{self.namespace}.svc.cluster.local"
        container = {
            "name": "server",
            "image": f"lab.test/{image}",
            "args": args,
            # Kubernetes would turn $$ into $.
            "env": [{"name": k, "value": v.replace("$", "$$")} for k, v in (env or {}).items()],
            "readinessProbe": {"tcpSocket": {"port": port}, "periodSeconds": 1},
        }
        labels = {"server": self.name}
        pod = {"containers": [container], "terminationGracePeriodSeconds": 0}
        service = {"selector": labels, "ports": [{"port": port}]}
        self.pod = world.kube.create("Pod", self.name, self.namespace, {"labels": labels}, spec=pod)
        world.kube.create("Service", self.name, self.namespace, spec=service)

    def await_ready(self):
        eventually(lambda: self.pod.condition("Ready").get("status") == "True")
        return self

    def exec(self, *command):
        return self.lab.kubectl("exec", "-n", self.namespace, self.name, "--", *command).stdout


def postgresql(world, password):
    env = {"POSTGRES_USER": "cloud", "POSTGRES_DB": "files", "POSTGRES_PASSWORD": password}
    return Server(world, "postgres:15", 5432, env)


def mysql(world, password):
    env = {"MARIADB_USER": "cloud", "MARIADB_DATABASE": "files", "MARIADB_PASSWORD": password}
    return Server(world, "mariadb:10", 3306, {**env, "MARIADB_ROOT_PASSWORD": "root"})


def redis(world, password):
    return Server(world, "redis:7", 6380, args=["--port", "6380", "--requirepass", password])


def database_login(host, password="secret"):
    """The values of a Secret for either database above."""
    return {"host": host, "name": "files", "user": "cloud", "password": password}


def bucket_login(lab, bucket="objects"):
    """The values of a Secret for the lab's S3 server, which this starts."""
    lab.add("s3")
    return {**S3_LOGIN, "bucket": bucket}


def rclone(lab, *arguments, **options):
    """Runs rclone on the lab's S3 server, whose paths are :s3:BUCKET/KEY."""
    flags = ["--config=/dev/null", "--s3-provider=Other", f"--s3-endpoint={S3_LOGIN['endpoint']}"]
    flags += [f"--s3-access-key-id={S3_LOGIN['accessKey']}"]
    flags += [f"--s3-secret-access-key={S3_LOGIN['secretKey']}"]
    return lab.run("rclone", *flags, *arguments, **options).stdout
