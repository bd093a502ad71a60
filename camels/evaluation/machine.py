"""This machine's size and speed, coarse enough to name nobody."""

import json
import os
import platform
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from camels.files import home, write_text

REFERENCE_CALIBRATION = 0.12  # of the machine that score tables and the algorithms' estimates give times for


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def total_memory() -> int:
    total: int = psutil.virtual_memory().total
    with suppress(OSError, ValueError):  # only a container with a limit has a number there
        total = min(total, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return total


def usable_memory() -> float:
    """Bytes that one algorithm may take by default."""
    return 0.75 * total_memory()


def known_calibration() -> float | None:
    """Seconds that this machine took for the calibration, if it has run it."""
    with suppress(OSError, ValueError, TypeError, OverflowError, RecursionError):
        seconds = float(json.loads((home() / "calibration.json").read_text()))
        return seconds if 0.001 <= seconds <= 100 else None
    return None


def calibration() -> float:
    """CPU seconds for a fixed mix of interpreter, arithmetic and memory work, by which donors' times compare."""
    if (seconds := known_calibration()) is None:
        seconds = _calibrate()
        with suppress(OSError):  # a cluster node needs no home
            write_text(home() / "calibration.json", json.dumps(seconds))
    return seconds


@cache
def _calibrate() -> float:
    numbers = np.sin(np.arange(2**20))
    scattered = np.arange(2**20) * 7919 % 2**20

    def once() -> float:
        start = time.thread_time()
        sum(number * number % 7 for number in range(300_000))
        np.sort(numbers[scattered], kind="stable")
        return time.thread_time() - start

    return float(f"{max(0.001, min(once() for _ in range(2))):.2g}")


def describe() -> dict[str, Any]:
    return {
        "system": platform.system(),
        "architecture": platform.machine().lower(),
        "cores": core_count(),
        "memory_gb": 2 ** max(0, round(np.log2(total_memory() / 2**30))),
        "calibration_seconds": calibration(),
    }
