"""How much of the fault tests runs: all with FAULTS=all, else a sample that FAULT_SEED picks."""

import os
import random

EVERYTHING = os.environ.get("FAULTS") == "all"
SEED = int(os.environ.get("FAULT_SEED", "1"))


def sample(cases, kinds_of=lambda _: {"any"}):
    """One case of each kind. A case may be of several, and `kinds_of` gives them as a set."""
    cases = list(cases)
    if EVERYTHING:
        return cases
    drawn, covered = [], set()
    for case in random.Random(SEED).sample(cases, len(cases)):
        if not kinds_of(case) <= covered:
            drawn.append(case)
            covered |= kinds_of(case)
    return drawn
