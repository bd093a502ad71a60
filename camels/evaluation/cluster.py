"""Workers on a Dask cluster. Each Dask thread supervises the same kind of worker as a local pool does."""

import logging
import threading
import uuid
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import replace
from typing import Any

from distributed import Client

from camels.errors import CamelsError
from camels.evaluation.cache import library_version
from camels.evaluation.jobs import Job, Outcome, Payload
from camels.evaluation.machine import calibration, usable_memory
from camels.evaluation.worker import Worker

CONNECT_SECONDS = 15
TRIES = 3

_workers: dict[tuple[str, int], Worker] = {}  # on a cluster node, by pool and thread


def _run_on_node(pool_id: str, payload: Payload, job: Job, version: str, reference: float) -> Outcome:
    if (found := library_version(job.library)) != version:
        return Outcome("other", message=f"a cluster node has {job.library} {found or 'missing'}, not {version}")
    worker = _workers.setdefault((pool_id, threading.get_ident()), Worker())
    outcome = worker.run(payload, replace(job, memory_limit=min(job.memory_limit, usable_memory())))
    return replace(outcome, speed=reference / calibration())


def _release_node(pool_id: str) -> None:
    for key in [key for key in _workers if key[0] == pool_id]:
        _workers.pop(key).interrupt()


class ClusterPool:
    def __init__(self, address: str) -> None:
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # lost work is retried, or reported here
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise CamelsError(f"no Dask scheduler answers at {address}: {error}") from None
        self.size = max(1, sum(self._client.nthreads().values()))
        self._id = uuid.uuid4().hex
        self._lock = threading.Lock()
        self._sent: tuple[str, Any] | None = None  # the latest payload's key, and its copy on the cluster
        self._remote: set[Any] = set()
        self._closed = False

    def submit(self, payload: Payload, job: Job) -> Future[Outcome]:
        future: Future[Outcome] = Future()
        self._try(payload, job, future, TRIES)
        return future

    def close(self) -> None:
        self._closed = True
        with suppress(OSError):
            self._client.cancel(list(self._remote))
            self._client.run(_release_node, self._id, on_error="ignore")
        self._client.close()

    def _on_cluster(self, payload: Payload) -> Any:
        """Sent once; Dask then copies it to each node that needs it. Sent again only if every copy is lost."""
        with self._lock:
            if self._sent is None or self._sent[0] != payload.key or self._sent[1].status != "finished":
                self._client.wait_for_workers(1)  # a batch queue may take its time
                self._sent = payload.key, self._client.scatter([payload], hash=False)[0]
            return self._sent[1]

    def _try(self, payload: Payload, job: Job, future: Future[Outcome], tries: int) -> None:
        arguments = self._id, self._on_cluster(payload), job, library_version(job.library), calibration()
        remote = self._client.submit(_run_on_node, *arguments, pure=False)
        self._remote.add(remote)

        def finish(_: Any) -> None:
            self._remote.discard(remote)
            if self._closed or future.cancelled():
                future.cancel()
                return
            with suppress(InvalidStateError):
                try:
                    if remote.status == "finished" or tries == 1:
                        future.set_result(remote.result())
                    else:
                        self._try(payload, job, future, tries - 1)
                except BaseException as error:  # Dask reports lost work as a cancellation, which is no Exception
                    future.set_result(Outcome("other", message=f"the cluster lost this run: {error}".splitlines()[0]))

        remote.add_done_callback(finish)
