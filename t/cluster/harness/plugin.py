"""kubectl nextcloud as a person runs it: through the real kubectl, on a pipe or a terminal."""

import contextlib
import json
import os
import pty
import shutil
import subprocess

from harness.lab import run
from harness.waiting import TIMEOUT


class Plugin:
    def __init__(self, lab, *flags, **environment):
        self.lab, self.flags = lab, flags
        self.environment = {
            "PATH": f"{lab.folder}/bin:{os.environ['PATH']}",
            "HOME": str(lab.folder / "nobody-at-home"),
            "KUBECONFIG": str(lab.folder / "kubeconfig"),
            "TERM": "xterm",
            "ASAN_OPTIONS": f"log_path={lab.folder}/log/sanitizer",
            "UBSAN_OPTIONS": f"log_path={lab.folder}/log/sanitizer",
            **environment,
        }

    def but(self, *flags, **environment):
        return Plugin(self.lab, *self.flags, *flags, **{**self.environment, **environment})

    def _command(self, words):
        verb, *rest = map(str, words)
        return [shutil.which("kubectl"), "nextcloud", verb, *self.flags, *rest]

    def __call__(self, *words, exits=0):
        done = run(*self._command(words), check=False, env=self.environment, timeout=TIMEOUT * 2)
        assert done.returncode == exits, done
        return done

    def json(self, verb, *words, **options):
        return json.loads(self(verb, "-o", "json", *words, **options).stdout)

    @contextlib.contextmanager
    def started(self, *words, **streams):
        streams = streams or {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(
            self._command(words), env=self.environment, text=True, **streams
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    def on_terminal(self, *words, typed=""):
        """All that a terminal gets."""
        ours, theirs = pty.openpty()
        shown = b""
        with self.started(*words, stdin=theirs, stdout=theirs, stderr=theirs):
            os.close(theirs)
            os.write(ours, typed.encode())
            with contextlib.suppress(OSError):  # how a terminal tells of the end
                while part := os.read(ours, 4096):
                    shown += part
        os.close(ours)
        return shown.decode()


def read_until(stream, words):
    seen = ""
    while words not in seen:
        line = stream.readline()
        assert line, f"it ended without {words!r}: {seen}"
        seen += line
    return seen


def grant(world, user, role):
    """Binds a ClusterRole in the test's namespace."""
    world.kube.create(
        "RoleBinding",
        world.name(role),
        world.namespace,
        roleRef={"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": role},
        subjects=[{"apiGroup": "rbac.authorization.k8s.io", "kind": "User", "name": user}],
    )
