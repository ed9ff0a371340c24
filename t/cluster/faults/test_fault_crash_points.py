"""Whichever write a fault strikes at, the end is that of a clean run. See crash_points.py.

CRASH_AT, a regular expression over "FLOW: WRITE", picks the points to strike at.
"""

import contextlib
import os
import re

import pytest

from harness.catalogue import Catalogue
from harness.daemon import TOOLS
from harness.faults.backup_flows import BackedUpTenant, RolledBackTenant
from harness.faults.crash_points import CONFIG, FAULTS, OVERTAKE, Campaign
from harness.faults.flows import Application, PoolTenant, SuspendedInstance
from harness.sampling import EVERYTHING, sample

CHOSEN = os.environ.get("CRASH_AT")


def each_of(*faults):
    """A test for each, so that the full run spreads over the labs."""
    groups = [[each] for each in faults] if EVERYTHING else [faults]
    return pytest.mark.parametrize("faults", groups, ids=", ".join)


def flow_and_fault(point):
    flow, _, fault = point
    return {flow, fault}


def survive(campaign, faults, figure, title):
    campaign.record()
    points = campaign.points(faults)
    print(*sorted({f"{flow}: {write}" for flow, write, _ in points}), sep="\n")
    if CHOSEN:
        points = [each for each in points if re.search(CHOSEN, f"{each[0]}: {each[1]}")]
    else:
        points = sample(points, flow_and_fault)
    failures = campaign.strike(points)
    for flow, counts in campaign.count_requests():
        figure(
            f"crash points, {title}, {flow}, {'a sample' if faults[1:] else faults[0]}: {counts}"
        )
    assert not failures, "\n".join(failures)


@pytest.mark.sampled("the crash points of a tenant with pods")
@each_of(*FAULTS)
def test_fault_at_any_write_for_a_tenant_of_a_pool(daemon_world, daemon, proxy, figure, faults):
    daemon.start(**CONFIG)
    survive(Campaign(daemon, proxy, PoolTenant), faults, figure, "pool")


@pytest.mark.sampled("the crash points of a tenant with pods")
@each_of(*FAULTS)
@pytest.mark.parametrize("story", sample([BackedUpTenant, RolledBackTenant]))
def test_fault_at_any_write_for_a_tenant_with_backups(
    daemon_world, daemon, proxy, figure, story, faults
):
    if story is BackedUpTenant:
        daemon.lab.add("s3")
    daemon.start(**CONFIG)
    survive(Campaign(daemon, proxy, story), faults, figure, "backups")


@each_of(*FAULTS, OVERTAKE)
def test_fault_at_any_write_for_an_instance_without_pods(
    daemon_world, daemon, proxy, figure, faults
):
    daemon.start(**CONFIG)
    survive(Campaign(daemon, proxy, SuspendedInstance), faults, figure, "no pool")


@each_of(*FAULTS, OVERTAKE)
@pytest.mark.parametrize("helm", sample(["helm", "helm3"]))
def test_fault_at_any_write_for_an_application(
    daemon_world, daemon, proxy, figure, tmp_path, helm, faults
):
    daemon.start(**CONFIG, programs={"helm": str(TOOLS / helm)})
    catalogue = Catalogue(daemon_world.lab, daemon_world, tmp_path)
    with contextlib.closing(catalogue.repository):
        campaign = Campaign(daemon, proxy, Application, catalogue)
        survive(campaign, faults, figure, f"application with {helm}")
