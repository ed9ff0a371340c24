"""A host that runs out of disk or descriptors."""

import os
import resource
import signal

import pytest

from harness.daemon import WORKERS, children_of
from harness.waiting import eventually
from harness.worker_probes import await_release


@pytest.fixture
def small_disk(lab, world):
    """The operator's cache, on a file system that only the lab sees."""
    folder = lab.folder / "cache" / world.name("small")
    lab.cluster(
        "inside", "mount", "--mkdir", "-t", "tmpfs", "-o", "size=1m,mode=700", "none", folder
    )
    lab.configure({"cacheDirectory": str(folder)})
    yield folder
    lab.restore_operator()
    lab.cluster("inside", "umount", folder)
    folder.rmdir()


def fill(lab, path):
    done = lab.cluster("inside", "dd", "if=/dev/zero", f"of={path}", check=False)
    assert "No space left" in done.stderr


def test_fault_a_full_cache_disk_is_reported_and_outlived(lab, world, small_disk):
    pid = lab.operator_pid
    fill(lab, small_disk / "ballast")

    instance = world.instance(replicas=0)

    assert "no space left" in instance.await_failure("HelmFailed").lower()
    world.pool(0).await_ready()
    lab.cluster("inside", "rm", small_disk / "ballast")
    await_release(instance)

    # What fills the disk may be charts of its own that nobody needs any more.
    lab.cluster("inside", "sh", "-c", 'rm "$0"/charts/*; touch "$0/charts/old.lock"', small_disk)
    fill(lab, small_disk / "charts/old.tgz")
    await_release(world.instance(replicas=0))
    os.kill(pid, 0)


def test_fault_a_supervisor_without_free_descriptors_carries_on_afterwards(lab, world):
    pid, log, audit = lab.operator_pid, lab.log(), lab.audit()
    usual = resource.prlimit(pid, resource.RLIMIT_NOFILE)

    resource.prlimit(pid, resource.RLIMIT_NOFILE, (3, usual[1]))
    try:
        world.pool(0).await_ready()  # by the watches and workers that it has
        for program in WORKERS:
            for worker in children_of(pid, program):
                os.kill(worker, signal.SIGKILL)
        instance = world.instance(replicas=0)
        eventually(lambda: len(log.lines("Too many open files")) >= 6)
    finally:
        resource.prlimit(pid, resource.RLIMIT_NOFILE, usual)

    await_release(instance)
    assert not [each for each in audit.requests("?limit=") if "impersonatedUser" not in each]
    os.kill(pid, 0)
