"""No order of events breaks a rule of witness.py. See random_run.py."""

import pytest
from random_run import play
from sampling import EVERYTHING, SEED

pytest_plugins = ["daemon_fixtures"]

SEEDS, DECKS = (range(SEED, SEED + 4), 3) if EVERYTHING else ([SEED], 1)


@pytest.mark.parametrize("seed", SEEDS)
def test_fault_after_fault_in_a_random_run(stage, daemon, proxy, figure, seed):
    figure(f"random run, seed {seed}: {play(stage, daemon, proxy, seed, DECKS)}")
