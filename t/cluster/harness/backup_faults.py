"""What goes wrong around a backup: a dump that hangs, a node that dies, a bucket that is full."""

import contextlib
import http.client
import http.server
import os
import signal
import subprocess
import threading
import urllib.parse
from pathlib import Path

from harness.lab import CHECKOUT
from harness.servers import S3_LOGIN
from harness.waiting import eventually

PSQL = ("psql", "-U", "nextcloud", "-Atq", "nextcloud")


def psql(instance, statement):
    return instance.exec(*PSQL, "-c", statement, component="database").stdout.strip()


@contextlib.contextmanager
def table_locked(instance):
    """Hangs any dump or load of its managed database. Gives a wait for one to be hanging."""
    psql(instance, "CREATE TABLE IF NOT EXISTS held (); GRANT ALL ON held TO PUBLIC")
    pod = instance.pods("database")[0]["metadata"]["name"]
    command = [CHECKOUT / "contrib/lab/lab", "run", instance.lab.folder, "kubectl", "exec", "-i"]
    command += ["-n", instance.namespace, pod, "--", *PSQL]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
    with subprocess.Popen(command, **pipes) as session:
        print("BEGIN; LOCK held; SELECT 'locked';", file=session.stdin, flush=True)
        assert session.stdout.readline() == "locked\n"
        yield lambda: eventually(lambda: psql(instance, waiting) != "0")


def processes_of(pod):
    """The host's ids of those in the containers of one of the lab's pods."""
    found = []
    for mounts in Path("/proc").glob("[0-9]*/mountinfo"):
        with contextlib.suppress(OSError):
            text = mounts.read_text()
            if f"/pods/{pod['metadata']['uid']}/containers/" in text and " /scripts " in text:
                found.append(int(mounts.parent.name))
    return found


def signal_all(pod, number):
    """SIGSTOP is what a node's death looks like from outside: nothing tidies up."""
    pids = processes_of(pod)
    assert pids, "the pod has no processes"
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


def kill_outright(pod):
    signal_all(pod, signal.SIGSTOP)
    signal_all(pod, signal.SIGKILL)


class FullBucket(http.server.BaseHTTPRequestHandler):
    """Passes all on to the lab's S3 server, but for what would store data."""

    protocol_version = "HTTP/1.1"
    FULL = (
        b"<Error><Code>XMinioStorageFull</Code><Message>Storage backend has reached its minimum"
        b" free drive threshold. Please delete a few objects to proceed.</Message></Error>"
    )

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.command == "PUT" and "/data/" in self.path:
            status, headers, answer = 507, [("Content-Length", len(self.FULL))], self.FULL
        else:
            place = urllib.parse.urlsplit(S3_LOGIN["endpoint"]).netloc
            with contextlib.closing(http.client.HTTPConnection(place)) as server:
                server.request(self.command, self.path, body, dict(self.headers))
                response = server.getresponse()
                status, headers, answer = response.status, response.getheaders(), response.read()
        self.send_response_only(status)
        for name, value in headers:
            if name.lower() != "transfer-encoding":
                self.send_header(name, value)
        if "content-length" not in {name.lower() for name, _ in headers}:
            self.send_header("Content-Length", len(answer))
        self.end_headers()
        self.wfile.write(answer)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def full_bucket():
    """Gives its endpoint."""
    host = urllib.parse.urlsplit(S3_LOGIN["endpoint"]).hostname
    with http.server.ThreadingHTTPServer((host, 0), FullBucket) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://{host}:{server.server_port}"
        server.shutdown()
