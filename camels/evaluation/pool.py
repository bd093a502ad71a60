"""Workers on this machine, and the order in which they take jobs."""

import threading
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from camels.errors import InputError, require
from camels.evaluation.jobs import Job, Outcome, Payload, Pool
from camels.evaluation.machine import core_count
from camels.evaluation.worker import Worker


class _Waiting(NamedTuple):
    payload: Payload
    job: Job
    future: Future[Outcome]


@dataclass
class _Slot:
    worker: Worker = field(default_factory=Worker)
    last: Job | None = None
    busy: bool = False
    libraries: set[str] = field(default_factory=set)


class LocalPool:
    def __init__(self, size: int) -> None:
        self.size = size
        self._waiting: list[_Waiting] = []
        self._slots: list[_Slot] = []
        self._threads: list[threading.Thread] = []
        self._changed = threading.Condition()
        self._closed = False

    def submit(self, payload: Payload, job: Job) -> Future[Outcome]:
        future: Future[Outcome] = Future()
        with self._changed:
            self._waiting.append(_Waiting(payload, job, future))
            if len(self._slots) < self.size and len(self._waiting) > sum(not slot.busy for slot in self._slots):
                self._slots.append(_Slot())
                self._threads.append(threading.Thread(target=self._serve, args=(self._slots[-1],), daemon=True))
                self._threads[-1].start()
            self._changed.notify_all()
        return future

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for waiting in self._waiting:
                waiting.future.cancel()
            for slot in self._slots:
                slot.worker.interrupt()
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def _serve(self, slot: _Slot) -> None:
        try:
            with suppress(OSError):  # each job tries again, and reports why it cannot
                slot.worker.start()
            while (taken := self._take(slot)) is not None:
                if taken.future.set_running_or_notify_cancel():
                    try:
                        taken.future.set_result(slot.worker.run(taken.payload, taken.job))
                    except Exception as error:
                        taken.future.set_exception(error)
        finally:
            slot.worker.close()

    def _take(self, slot: _Slot) -> _Waiting | None:
        with self._changed:
            slot.busy = False
            self._changed.notify_all()
            while not self._closed:
                if (place := self._best_place(slot)) is not None:
                    taken = self._waiting.pop(place)
                    slot.last, slot.busy = taken.job, True
                    slot.libraries.add(taken.job.library)
                    return taken
                self._changed.wait()
        return None

    def _best_place(self, slot: _Slot) -> int | None:
        """The first waiting job that fits in memory, preferring what saves shared work or a library's import."""
        running = [other.last for other in self._slots if other.busy and other.last is not None]
        held = sum(job.memory for job in running if job.memory <= job.memory_limit)
        shared_elsewhere = {job.shares for job in running} - {None}
        loaded_elsewhere = set().union(*(other.libraries for other in self._slots)) - slot.libraries

        def reluctance(place: int) -> tuple[bool, ...]:
            job = self._waiting[place].job
            reuses = job.shares is not None and slot.last is not None and job.shares == slot.last.shares
            return not reuses, job.shares in shared_elsewhere, job.library in loaded_elsewhere

        fitting = [
            place
            for place, (_, job, _) in enumerate(self._waiting)
            if not running or not job.memory <= job.memory_limit < held + job.memory
        ]
        return min(fitting, key=reluctance, default=None)


def open_pool(jobs: int | None = None, scheduler: str | None = None) -> Pool:
    if scheduler is not None:
        require("distributed", "cluster")
        from camels.evaluation.cluster import ClusterPool

        return ClusterPool(scheduler)
    if jobs is not None and jobs < 1:
        raise InputError("--jobs must be at least 1")
    return LocalPool(jobs or core_count())
