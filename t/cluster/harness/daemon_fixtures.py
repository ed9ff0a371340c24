"""Fixtures for tests of the daemon itself, which run one of their own in place of the lab's."""

import contextlib

import pytest

from harness.daemon import Daemon, free_port
from harness.proxy import Proxy
from harness.world import OPERATOR_NAMESPACE, World


@pytest.fixture(scope="module")
def vacant_lab(running_lab):
    """The lab without its operator."""
    running_lab.stop_operator()
    return running_lab


@contextlib.contextmanager
def operating(lab, folder):
    daemon = Daemon(lab, folder)
    daemon.start()
    try:
        yield
    finally:
        daemon.stop()


@contextlib.contextmanager
def cleared_world(lab, folders):
    """Only an operator can clear a world, and the test's own may be in any state by then."""
    world = World(lab)
    yield world
    with operating(lab, folders.mktemp("clearing")):
        # They would go with their namespaces too, but only after the five seconds that those wait.
        for kind in ("NextcloudPool", "Nextcloud", "NextcloudInstance"):
            for found in lab.kube.list(kind):
                lab.kube.at(
                    kind, found["metadata"]["name"], found["metadata"].get("namespace")
                ).delete()
        world.clear()


@pytest.fixture
def daemon_world(vacant_lab, tmp_path_factory):
    """A world for the test's own daemon."""
    with cleared_world(vacant_lab, tmp_path_factory) as world:
        yield world


@pytest.fixture(scope="module")
def running_instance(vacant_lab, tmp_path_factory):
    """A Ready instance for all tests of a module, which then cannot use `daemon_world`."""
    with cleared_world(vacant_lab, tmp_path_factory) as world:
        with operating(vacant_lab, tmp_path_factory.mktemp("providing")):
            instance = world.instance().await_ready()
        yield instance


@pytest.fixture
def closed_proxy(vacant_lab, daemon):
    """It goes before the daemon, so that no job is left waiting for it."""
    with contextlib.closing(Proxy(vacant_lab)) as proxy:
        yield proxy


@pytest.fixture
def proxy(daemon, closed_proxy):
    """The daemon's kubeconfig leads through it."""
    daemon.log_in(via=closed_proxy)
    return closed_proxy.open()


@pytest.fixture
def daemon(request, vacant_lab, tmp_path):
    """Not started yet."""
    if "daemon_world" in request.fixturenames:
        request.getfixturevalue("daemon_world")  # so that it is cleared after this daemon has gone
    made = Daemon(vacant_lab, tmp_path)
    yield made
    print("The operator's log:", *made.log_file.read_text().splitlines()[-150:], sep="\n")
    if made.running:
        made.stop()
    # The next daemon has another name, and would have to wait for one that was killed.
    vacant_lab.kube.at("Lease", "nextcloud-operator", OPERATOR_NAMESPACE).delete()
    reports = vacant_lab.take_sanitizer_reports()
    assert not reports, "\n".join(reports)


@pytest.fixture
def rival(vacant_lab, daemon, tmp_path_factory):
    """A second one, with a folder and a port of its own. Not started yet."""
    made = Daemon(vacant_lab, tmp_path_factory.mktemp("rival"))
    made.port = free_port()
    made.configure()
    yield made
    print("The rival's log:", *made.log_file.read_text().splitlines()[-150:], sep="\n")
    if made.running:
        made.stop()
