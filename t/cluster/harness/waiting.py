"""Waiting for conditions. No test sleeps for a fixed time."""

import time

from harness.real import REAL

# Generous, because only a failing test waits this long.
TIMEOUT = 400 if REAL else 120


def eventually(check, timeout=TIMEOUT):
    """Returns the first true result of `check`; a failed assert or connection is "not yet"."""
    deadline = time.monotonic() + timeout
    pause = 0.02
    while True:
        try:
            result = check()
            assert result, f"{check} still gives {result!r} after {timeout} s"
            return result
        except (AssertionError, OSError):
            if time.monotonic() > deadline:
                raise
        time.sleep(pause)
        pause = min(pause * 1.5, 0.3)
