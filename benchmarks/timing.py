"""Time whole processes and watch their memory."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from statistics import median
from typing import NamedTuple

import psutil

CAMELS = sys.executable, "-m", "camels"


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest single process
    together: float  # the peak of all its processes at once, with shared pages counted in each
    user_seconds: float  # on all cores, without the system's work such as handing out memory

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def measure(*command: object, home: str | None = None) -> Cost:
    """With an empty CAMELS_HOME unless one is given, so that nothing is cached."""
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryFile() as log:
        user_before = os.times().children_user
        start, peak, together = time.perf_counter(), 0, 0
        environment = os.environ | {"CAMELS_HOME": home or empty}
        process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=log, env=environment)
        watched, ticks = [process], 0
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                if (ticks := ticks + 1) % 100 == 0:
                    watched = [process, *process.children(recursive=True)]
                sizes = [each.memory_info().rss for each in watched]
                peak, together = max(peak, *sizes), max(together, sum(sizes))
            time.sleep(0.005)
        seconds = time.perf_counter() - start
        if process.returncode:
            log.seek(0)
            raise RuntimeError(f"{command} failed: {log.read().decode()}")
    return Cost(seconds, peak / 2**20, together / 2**20, os.times().children_user - user_before)


def compare(commands: list[list[object]], repeats: int) -> list[Cost]:
    """Medians of runs that take turns."""
    runs = [[measure(*command) for command in commands] for _ in range(repeats)]
    return [Cost(*map(median, zip(*column, strict=True))) for column in zip(*runs, strict=True)]
