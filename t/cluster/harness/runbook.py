"""The commands that a page of the manual shows, run as they stand there."""

import re

from harness.lab import CHECKOUT, run
from harness.plugin import Plugin
from harness.waiting import TIMEOUT


def blocks_of(page):
    return re.findall(r"(?s)```sh\n(.*?)```", (CHECKOUT / "docs" / page).read_text())


def run_block(lab, block, **variables):
    environment = Plugin(lab, **variables).environment
    return run("bash", "-euc", block, env=environment, timeout=TIMEOUT * 3).stdout
