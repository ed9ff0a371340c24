"""How much of the fault tests runs: all with FAULTS=all, else a sample that FAULT_SEED picks."""

import os
import random

EVERYTHING = os.environ.get("FAULTS") == "all"
SEED = int(os.environ.get("FAULT_SEED", "1"))


def sample(cases, count):
    cases = list(cases)
    return cases if EVERYTHING else random.Random(SEED).sample(cases, min(count, len(cases)))
