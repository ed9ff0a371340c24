"""The sd_notify protocol, on a socket of the test's own."""

import contextlib
import signal
import socket
import time

import pytest

from harness.lab import LEASE
from harness.waiting import TIMEOUT


class Manager:
    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.socket.bind(str(path))
        self.socket.settimeout(TIMEOUT)

    def until(self, words):
        """The messages up to the next one that has these words."""
        messages, deadline = [""], time.monotonic() + TIMEOUT
        while words not in messages[-1]:
            assert time.monotonic() < deadline, f"no {words} among {set(messages)}"
            messages.append(self.socket.recv(4096).decode())
        return messages[1:]


@pytest.fixture
def manager(daemon):
    made = Manager(daemon.folder / "n")
    daemon.environment |= {"NOTIFY_SOCKET": daemon.folder / "n", "WATCHDOG_USEC": "600000"}
    with contextlib.closing(made.socket):
        yield made


def test_a_whole_life_is_reported(daemon, closed_proxy, manager, daemon_world):
    daemon.log_in(via=closed_proxy)
    daemon.launch()
    early = manager.until("STATUS=cannot reach the API server")
    daemon.process.send_signal(signal.SIGHUP)
    daemon.await_line("reloaded the")
    closed_proxy.on(LEASE, lambda request: request.answer(403))
    closed_proxy.open()
    early += manager.until("STATUS=cannot get at the lease") + manager.until("WATCHDOG=1")
    assert not [each for each in early if "READY" in each or "RELOADING" in each]

    closed_proxy.rules.clear()
    manager.until("READY=1")
    daemon_world.claim(replicas=0)
    manager.until("STATUS=leading; Nextclouds: 1, applications: 0")

    for text in (daemon.config_file.read_text(), "a bad file"):
        daemon.config_file.write_text(text)
        before = time.monotonic()
        daemon.process.send_signal(signal.SIGHUP)
        stamp = manager.until("RELOADING=1\nMONOTONIC_USEC=")[-1].rpartition("=")[2]
        assert before <= int(stamp) / 1e6 <= time.monotonic()
        assert manager.until("READY=1") == ["READY=1"]

    daemon.process.terminate()
    manager.until("STOPPING=1")
    manager.socket.close()
    assert daemon.await_exit() == 0
