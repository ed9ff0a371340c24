"""No order of events breaks a rule of witness.py. See random_run.py."""

import pytest

from harness.faults.random_run import play
from harness.sampling import EVERYTHING, SEED

SEEDS, DECKS = (range(SEED, SEED + 4), 3) if EVERYTHING else ([SEED], 1)


@pytest.mark.parametrize("seed", SEEDS)
def test_fault_after_fault_in_a_random_run(daemon_world, daemon, proxy, figure, seed):
    figure(f"random run, seed {seed}: {play(daemon_world, daemon, proxy, seed, DECKS)}")
