"""Measures an optimised operator against its baselines, and prints a Markdown table."""

import argparse
import contextlib
import os
import signal
import sys
import tempfile
import time
from pathlib import Path

import applications
import backup_restore
import fairness
import fleet
import handover
import health
import operations
import real_handover
import scale
from harness.lab import Lab
from harness.real import REAL
from report import print_tables, progress
from rig import Rig, describe_machine

# Each part has a lab of its own, so that none inherits another's objects.
PARTS = {
    "order": (real_handover.against_baselines, []),
    "rush": (real_handover.many_at_once, []),
    "health": (health.cost_of_a_check, []),
    "handover": (handover.against_baselines, []),
    "load": (handover.under_load, []),
    "fairness": (fairness.beside_a_busy_namespace, []),
    "applications": (applications.against_helm, ["--api-only"]),
    "fleet": (fleet.at_two_sizes, ["--api-only"]),
    "scale": (scale.against_a_tenth, ["--api-only"]),
    "operations": (operations.failover_and_reload, ["--api-only"]),
    "backups": (backup_restore.against_doing_it_by_hand, []),
    "pauses": (backup_restore.pauses_at_ten_times_the_files, []),
}

# These run on the Nextcloud that the variables name, and all others on the stand-in.
REAL_PARTS = {"order", "rush", "health", "backups", "pauses"}
REAL_VARIABLES = ("LAB_NEXTCLOUD_CHART", "LAB_NEXTCLOUD_IMAGES")

SIZES = {
    "handovers": (10, "of each kind in a turn"),
    "turns": (3, "of orders, applications, restarts, failovers and backups; `load` has one less"),
    "claims": (20, "that come at once in `rush`"),
    "neighbours": (24, "Nextclouds of the busy namespace in `fairness`"),
    "commands": (200, "that it creates at once"),
    "backups": (20, "of its Nextclouds that are due at once"),
    "applications": (200, "installed at once; a tenth as many hang"),
    "tenants": (1000, "in the fleet, with as many applications; the small fleet is a tenth"),
    "copies": (10000, "of one tenant in `scale`; its baseline has a tenth"),
    "strangers": (10000, "Secrets that are not ours, and as many ConfigMaps and Deployments"),
    "files": (20000, "of the tenant that is backed up; `pauses` has ten times as many"),
    "mebibytes": (2048, "in all of those files together"),
}


def read_arguments():
    parser = argparse.ArgumentParser(prog="t/bench/run", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; default all")
    for name, (default, meaning) in SIZES.items():
        parser.add_argument(
            f"--{name}", type=int, default=default, metavar="N", help=f"{meaning} ({default})"
        )
    parser.add_argument("--profile", default="production", help="of the tenants in `scale`")
    parser.add_argument("--helm", choices=["helm", "helm3"], default="helm", help="for both sides")
    arguments = parser.parse_args()
    if not set(arguments.parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    if not REAL:
        lack = f"needs a real Nextcloud; set {' and '.join(REAL_VARIABLES)} as in docs/lab.md"
        for name in REAL_PARTS & set(arguments.parts):
            parser.error(f"the part {name} {lack}")
        for name in () if arguments.parts else REAL_PARTS:
            progress(f"leaving out the part {name}, which {lack}")
    arguments.parts = arguments.parts or [each for each in PARTS if REAL or each not in REAL_PARTS]
    if min(getattr(arguments, name) for name in SIZES) < 1:
        parser.error("every size must be 1 or more")
    if os.geteuid() != 0:
        parser.error("the lab needs root; use sudo")
    return arguments


@contextlib.contextmanager
def new_lab(options, is_real):
    kept = {key: value for key, value in os.environ.items() if is_real or key not in REAL_VARIABLES}
    folder = tempfile.mkdtemp(prefix="nextcloud-operator-bench-", dir="/tmp")
    try:
        Lab.command("up", folder, *options, env={**kept, "LAB_SANITIZE": "0"})
        lab = Lab(folder)
        lab.join_network()
        yield lab
    finally:
        Lab.command("down", folder)


def main():
    arguments, rows, machine = read_arguments(), [], None
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("stopped by SIGTERM"))
    load, started = os.getloadavg()[0], time.monotonic()
    try:
        for name in arguments.parts:
            measure, lab_options = PARTS[name]
            progress(f"== {name}")
            with (
                new_lab(lab_options, name in REAL_PARTS) as lab,
                tempfile.TemporaryDirectory() as folder,
                Rig(lab, Path(folder), arguments.helm) as rig,
            ):
                machine = describe_machine(rig)
                for row in measure(rig, arguments):
                    rows.append(row)
    finally:
        if rows:  # a part that fails must not cost the figures of those before it
            minutes = (time.monotonic() - started) / 60
            print(f"{machine}. Load average {load:.1f} at the start; {minutes:.0f} minutes.\n")
            print_tables(rows)


if __name__ == "__main__":
    main()
