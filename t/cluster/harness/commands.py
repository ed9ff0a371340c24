"""NextcloudCommands as a test makes and observes them."""

import secrets

from harness.kube import Handle
from harness.waiting import eventually


class Command(Handle):
    def await_end(self, phase, reason=None):
        """Returns its results."""
        eventually(lambda: self.condition("Complete").get("status") == "True")
        status, complete = self.status(), self.condition("Complete")
        assert (status["phase"], complete["reason"]) == (phase, reason or phase), status
        return status.get("results", [])

    def await_pending(self, reason):
        eventually(lambda: self.condition("Complete").get("reason") == reason)
        assert self.status()["phase"] == "Pending"


def command(subject, *commands, metadata=None, name=None, **spec):
    if "target" not in spec:
        spec["targetRef"] = {"kind": subject.kind, "name": subject.name}
    name = name or f"occ-{secrets.token_hex(3)}"
    made = Command(subject.kube, "NextcloudCommand", name, subject.namespace)
    spec["commands"] = commands
    subject.kube.create(made.kind, made.name, made.namespace, metadata, spec=spec)
    return made
