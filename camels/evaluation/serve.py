"""The worker's side: run jobs that arrive on standard input, until the parent goes."""

import ctypes
import faulthandler
import gc
import os
import pickle
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import Any

import cloudpickle
import psutil

from camels.errors import CamelsError
from camels.evaluation.jobs import Job, Outcome, Ready
from camels.recommenders.algorithm import NotApplicableError

PR_SET_PDEATHSIG = 1


def _die_with_parent(pid: int) -> None:
    parent = psutil.Process(pid)

    def watch() -> None:
        with suppress(psutil.Error):
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    if sys.platform == "linux":  # acts at once, even while a library holds the interpreter's lock
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def _release_memory() -> None:
    """Memory that the last job freed must go back to the system, or the next job's use of it would not show."""
    gc.collect()
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)


def _failure(error: Exception) -> Outcome:
    message = f"{type(error).__name__}: {error}".splitlines()[0][:300]
    if isinstance(error, NotApplicableError):
        return Outcome("not_applicable", message=str(error))
    if isinstance(error, MemoryError):
        return Outcome("memout", message=message)
    return Outcome("other" if isinstance(error, ImportError | CamelsError) else "crash", message=message)


def serve(parent: int) -> None:
    _die_with_parent(parent)
    faulthandler.enable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C stops
    requests, replies = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # libraries print
    process = psutil.Process()

    def reply(message: Any) -> None:
        replies.write(cloudpickle.dumps(message))
        replies.flush()

    pickle.load(requests).adopt()
    bare = process.memory_info().rss
    payload, modules = None, 0
    while requests.peek(1):
        packed_payload, packed_job = pickle.load(requests)
        try:
            payload = payload if packed_payload is None else pickle.loads(packed_payload)
            del packed_payload
            job: Job = pickle.loads(packed_job)
            gc.disable()
            job.work.warm_up(payload)
            gc.enable()
            if len(sys.modules) > modules + 100:
                gc.freeze()  # else each collection walks every object of the libraries
                modules = len(sys.modules)
            _release_memory()
            reply(Ready(process.pid, process.memory_info().rss - bare))
            reply(Outcome("ok", job.work.run(payload)))
        except Exception as error:
            reply(_failure(error))
