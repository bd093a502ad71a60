"""A child process that runs one job at a time and can be stopped.

It is a plain subprocess, since multiprocessing would run the caller's script again.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import cloudpickle
import psutil

from camels.evaluation.imports import Imports
from camels.evaluation.jobs import MEGABYTE, Job, Outcome, Payload, Ready
from camels.evaluation.limits import refusal_of

POLL_SECONDS = 0.02
RESERVE_BYTES = 150 * MEGABYTE  # stop before the machine starts killing processes
# One thread each: scores then depend neither on --jobs nor on the number of cores.
THREAD_VARIABLES = [
    *(f"{name}_NUM_THREADS" for name in ("OMP", "OPENBLAS", "MKL", "RAYON", "NUMBA", "LK")),
    *("VECLIB_MAXIMUM_THREADS", "LK_NUM_BACKEND_THREADS", "IRSPACK_NUM_THREADS_DEFAULT"),
]
# The folder of this very CaMeLS is searched first for CaMeLS alone.
START = """
import sys
sys.path.insert(0, sys.argv[1])
import camels
sys.path.append(sys.path.pop(0))
from camels.evaluation.serve import serve
serve(int(sys.argv[2]))
"""


class Worker:
    """Use it from one long-lived thread: on Linux the child ends with the thread that started it."""

    def __init__(self) -> None:
        self._process: psutil.Popen | None = None
        self._payload_key: str | None = None
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._too_slow: Hashable = None  # the last fit, if it timed out and other jobs may wait for it
        self._closed = False
        self._in_use = threading.Lock()

    def start(self) -> None:
        if self._process is not None:
            return
        self._process = psutil.Popen(
            [sys.executable, "-P", "-c", START, str(Path(__file__).parents[2]), str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if os.environ.get("CAMELS_DEBUG") else subprocess.DEVNULL,
            env=os.environ | dict.fromkeys(THREAD_VARIABLES, "1") | {"PYTHONHASHSEED": "0"},
        )
        self._replies = queue.SimpleQueue()
        threading.Thread(target=_listen, args=(self._process.stdout, self._replies), daemon=True).start()
        self._send(Imports.of_this_process())

    def run(self, payload: Payload, job: Job) -> Outcome:
        if (refusal := refusal_of(job)) is not None:
            return refusal
        with self._in_use:
            if self._closed:
                return Outcome("other", message="interrupted")
            if self._too_slow == _fit_of(payload, job):
                return Outcome("timeout", message="the fit that it shares ran out of time")
            self._too_slow = None
            outcome = self._run(payload, job)
            if outcome.status == "timeout" and job.shares_fit and job.deadline is None:
                self._too_slow = _fit_of(payload, job)
            return outcome

    def _run(self, payload: Payload, job: Job) -> Outcome:
        if self._process is not None and self._process.poll() is not None:
            self._stop()
        try:
            self.start()
            self._send(
                (None if payload.key == self._payload_key else cloudpickle.dumps(payload), cloudpickle.dumps(job))
            )
            self._payload_key = payload.key
            outcome = self._supervise(job)
        except (OSError, psutil.Error) as error:  # systems differ in what a dead process's pipe raises
            unborn = Outcome("other", message=f"no worker could be started: {error}")
            outcome = unborn if self._process is None else Outcome("crash", message="the worker died")
        if outcome.status not in ("ok", "not_applicable"):
            self._stop()
        return outcome

    def interrupt(self) -> None:
        """End the current job and all later ones. Safe from any thread."""
        self._closed = True
        if (process := self._process) is not None:
            _kill_with_children(process)

    def close(self) -> None:
        """Returns when the process has gone. Safe from any thread."""
        self.interrupt()
        with self._in_use:
            self._stop()

    def _send(self, message: Any) -> None:
        assert self._process is not None
        pickle.dump(message, self._process.stdin)
        self._process.stdin.flush()

    def _supervise(self, job: Job) -> Outcome:
        process = self._process
        assert process is not None
        loaded: float | None = None  # bytes that libraries and data held before the job; None during warm-up
        peak = spent = last_cpu = last_wall = 0.0
        while not self._closed:
            try:
                reply = self._replies.get(timeout=POLL_SECONDS)
            except queue.Empty:
                reply = None
            if isinstance(reply, Outcome) and (loaded is None or reply.status == "crash"):
                return replace(reply, memory=peak)
            if isinstance(reply, Ready):
                process = psutil.Process(reply.pid)
            with process.oneshot():
                cpu, wall = sum(process.cpu_times()[:2]), time.monotonic()
                resident, asleep = process.memory_info().rss, process.status() == psutil.STATUS_SLEEPING
            if isinstance(reply, Ready):
                loaded = reply.loaded
            elif loaded is not None:
                peak = max(peak, resident - loaded)
                # Windows and macOS call a process that hangs running, so there the wall clock counts.
                spent += wall - last_wall if asleep or not psutil.LINUX else cpu - last_cpu
            if isinstance(reply, Outcome):
                return replace(reply, memory=peak)
            last_cpu, last_wall = cpu, wall
            if spent > job.seconds or (job.deadline is not None and time.time() > job.deadline):
                return Outcome("timeout", message=f"stopped after {spent:.3g} s", memory=peak)
            if peak > job.memory_limit or (
                peak > 4 * RESERVE_BYTES and psutil.virtual_memory().available < RESERVE_BYTES
            ):
                message = f"stopped at {peak / MEGABYTE:,.0f} MB"
                return Outcome("memout", message=message, memory=min(peak, job.memory_limit))
        return Outcome("other", message="interrupted")

    def _stop(self) -> None:
        process, self._process, self._payload_key = self._process, None, None
        if process is not None:
            _kill_with_children(process)
            with suppress(OSError):
                process.stdin.close()
            process.wait()


def _fit_of(payload: Payload, job: Job) -> Hashable:
    return payload.key, job.shares, job.seconds


def _kill_with_children(process: psutil.Process) -> None:
    with suppress(psutil.Error):
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.Error):
                member.kill()


def _listen(stream: IO[bytes], replies: "queue.SimpleQueue[Any]") -> None:
    with stream:
        try:
            while True:
                replies.put(pickle.load(stream))
        except Exception:  # a cut-off message can fail in any way
            replies.put(Outcome("crash", message="the worker died"))
