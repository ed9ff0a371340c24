"""The harness can fail: it catches an operator that is built without one of its safeguards."""

import contextlib
import shutil

import pytest

from harness.faults.crash_points import AFTER, CONFIG, Campaign
from harness.faults.flows import PoolTenant
from harness.faults.random_run import play
from harness.faults.witness import Violation, check_each_task_has_one_job, check_restores_run_alone
from harness.lab import CHECKOUT, run
from harness.sampling import SEED

# Each is a file, the safeguard in it, and what takes its place.
WITHOUT_SWAP = (
    "workers/pool/claim/claim_bind.c",
    "store_update(job, KIND_INSTANCE, &instance,",
    "store_update_own(job, KIND_INSTANCE, &instance,",
)
WITHOUT_RECORD = ("workers/occ/command/command_job.c", "if (started_at(job->object))", "if (false)")


class CommandTenant(PoolTenant):
    FLOWS = ("fill_a_pool", "claim", "command")


def mutated(path, original, replacement):
    source = (CHECKOUT / path).read_text()
    assert source.count(original) == 1, f"{path} has changed; find its safeguard anew"
    return source.replace(original, replacement)


def mutate(daemon, path, original, replacement):
    """Gives the daemon a build of a copy of this tree, with that one change."""
    copy = daemon.folder / "mutant"
    shutil.copytree(CHECKOUT, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
    (copy / path).write_text(mutated(path, original, replacement))
    as_the_labs = ["--sanitize"] if (daemon.lab.folder / "sanitize").exists() else []
    built = run(copy / "contrib/build", *as_the_labs).stdout.strip()
    daemon.program = f"{built}/nextcloud-operator"


@pytest.mark.parametrize("change", [WITHOUT_SWAP, WITHOUT_RECORD], ids=["swap", "record"])
def test_fault_each_safeguard_is_where_its_mutant_looks_for_it(change):
    """The mutants build the whole tree, so only the full run has them."""
    assert change[-1] in mutated(*change)


def life_of_pod(name, component, phases, task="restore", reason=""):
    """`phases` is by resourceVersion. A pod has a node once it is past Pending."""
    labels = {"app.kubernetes.io/component": component, "k8s.bnerd.com/instance": "files"}
    restic = {"command": ["sh", task], "env": [{"name": "REASON", "value": reason}]}
    return [
        {
            "metadata": {"name": name, "uid": name, "labels": labels, "resourceVersion": version},
            "spec": {"containers": [restic], "nodeName": phase != "Pending" and "node"},
            "status": {"phase": phase},
        }
        for version, phase in phases.items()
    ]


@pytest.mark.parametrize(
    ("component", "phases", "is_present", "is_caught"),
    [
        ("app", {1: "Running", 9: "Running"}, False, False),
        ("app", {1: "Running", 11: "Running"}, False, True),
        ("app", {1: "Running"}, True, True),
        ("app", {19: "Running"}, True, True),
        ("app", {21: "Running"}, True, False),
        ("cronjob", {12: "Running", 13: "Succeeded"}, True, True),
        ("cronjob", {1: "Running", 9: "Succeeded"}, True, False),
        ("cronjob", {12: "Pending", 21: "Running"}, True, False),
    ],
)
def test_fault_a_pod_beside_a_restore_is_seen(component, phases, is_present, is_caught):
    other = life_of_pod("other", component, phases)
    for task in (("restore", ""), ("backup", "restore")):
        restore = life_of_pod("job", "backup", {10: "Running", 20: "Succeeded"}, *task)
        with pytest.raises(Violation) if is_caught else contextlib.nullcontext():
            check_restores_run_alone([other, restore], {"other"} if is_present else set())


def test_fault_a_second_job_for_a_task_is_seen():
    def life_of_job(task):
        return [{"metadata": {"name": "files-backup", "annotations": {"k8s.bnerd.com/task": task}}}]

    check_each_task_has_one_job(map(life_of_job, "ab"))
    with pytest.raises(Violation, match="a task ran twice"):
        check_each_task_has_one_job(map(life_of_job, "aba"))


@pytest.mark.full_run_only
def test_fault_in_the_binds_compare_and_swap_is_caught(daemon_world, daemon, proxy, figure):
    mutate(daemon, *WITHOUT_SWAP)
    with pytest.raises(Violation, match="an instance had two tenants") as caught:
        play(daemon_world, daemon, proxy, SEED, decks=1)
    figure(f"without the bind's compare-and-swap: {caught.value}")


@pytest.mark.full_run_only
def test_fault_in_the_commands_record_is_caught(daemon_world, daemon, proxy, figure):
    mutate(daemon, *WITHOUT_RECORD)
    daemon.start(**CONFIG)
    campaign = Campaign(daemon, proxy, CommandTenant)
    campaign.record()
    with pytest.raises(Violation, match="a command ran twice") as caught:
        campaign.strike([each for each in campaign.points([AFTER]) if each[0] == "command"])
    figure(f"without the command's record: {caught.value}")
