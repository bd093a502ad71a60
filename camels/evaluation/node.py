"""A cluster node's side: each Dask thread supervises the same kind of worker as a local pool does."""

import threading
from dataclasses import dataclass, field, replace

from distributed import get_worker

from camels.evaluation.cache import library_version
from camels.evaluation.jobs import Job, Outcome, Payload
from camels.evaluation.machine import calibration, usable_memory
from camels.evaluation.worker import Worker

KEPT_PAYLOADS = 2  # `tune` goes back and forth between its validation and test rows
IDLE_SECONDS = 600  # a command that was killed cannot say that it has gone


@dataclass
class _Guest:
    """What one pool keeps on this node."""

    payloads: dict[str, Payload] = field(default_factory=dict)
    workers: dict[int, Worker] = field(default_factory=dict)  # by thread
    running: int = 0
    timer: threading.Timer | None = None


_guests: dict[str, _Guest] = {}
_closed: set[str] = set()
_lock = threading.RLock()


def holds(pool_id: str, key: str) -> bool:
    with _lock:
        return pool_id in _guests and key in _guests[pool_id].payloads


def keep(pool_id: str, payload: Payload) -> None:
    """As the latest used, so that it is the last to be dropped."""
    with _lock:
        if pool_id not in _closed:
            guest = _guests.setdefault(pool_id, _Guest())
            guest.payloads.pop(payload.key, None)
            guest.payloads = dict([*guest.payloads.items(), (payload.key, payload)][-KEPT_PAYLOADS:])
            _restart_timer(pool_id)


def run(pool_id: str, key: str, job: Job, version: str, reference: float) -> Outcome | str:
    """The outcome, or this node's address if it needs the payload."""
    if (found := library_version(job.library)) != version:
        return Outcome("other", message=f"a cluster node has {job.library} {found or 'missing'}, not {version}")
    with _lock:
        if pool_id in _closed:
            return Outcome("other", message="interrupted")
        if not holds(pool_id, key):
            return str(get_worker().address)
        guest = _guests[pool_id]
        keep(pool_id, payload := guest.payloads[key])
        worker = guest.workers.setdefault(threading.get_ident(), Worker())
        guest.running += 1
    try:
        outcome = worker.run(payload, replace(job, memory_limit=min(job.memory_limit, usable_memory())))
        return replace(outcome, speed=reference / calibration())
    finally:
        with _lock:
            guest.running -= 1
            _restart_timer(pool_id)


def release(pool_id: str) -> None:
    with _lock:
        _closed.add(pool_id)
        _dismiss(pool_id)


def _restart_timer(pool_id: str) -> None:
    if (guest := _guests.get(pool_id)) is not None:
        if guest.timer is not None:
            guest.timer.cancel()
        guest.timer = threading.Timer(IDLE_SECONDS, _dismiss_if_idle, [pool_id])
        guest.timer.daemon = True
        guest.timer.start()


def _dismiss_if_idle(pool_id: str) -> None:
    with _lock:
        if pool_id in _guests and not _guests[pool_id].running:
            _dismiss(pool_id)


def _dismiss(pool_id: str) -> None:
    guest = _guests.pop(pool_id, _Guest())
    if guest.timer is not None:
        guest.timer.cancel()
    for worker in guest.workers.values():
        worker.close()
