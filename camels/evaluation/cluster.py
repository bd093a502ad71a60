"""Workers on a Dask cluster."""

import logging
import math
import threading
import time
import uuid
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any

from distributed import Client

from camels.errors import CamelsError
from camels.evaluation import node
from camels.evaluation.cache import library_version
from camels.evaluation.jobs import Job, Outcome, Payload
from camels.evaluation.machine import calibration

CONNECT_SECONDS = 15
RECOUNT_SECONDS = 5
TRIES = 3


class ClusterPool:
    def __init__(self, address: str) -> None:
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # lost work is retried, or reported here
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise CamelsError(f"no Dask scheduler answers at {address}: {error}") from None
        self._id = uuid.uuid4().hex
        self._lock = threading.Lock()
        self._sent: dict[str, Any] = {}  # the latest payloads on the cluster, by key
        self._remote: set[Any] = set()
        self._closed = False
        self._threads, self._counted_at = 0, -math.inf

    @property
    def size(self) -> int:
        """It grows while a batch queue starts nodes, and is asked for often."""
        if time.monotonic() > self._counted_at + RECOUNT_SECONDS:
            self._threads, self._counted_at = sum(self._client.nthreads().values()), time.monotonic()
        return max(1, self._threads)

    def submit(self, payload: Payload, job: Job) -> Future[Outcome]:
        future: Future[Outcome] = Future()
        self._try(payload, job, future, TRIES)
        return future

    def close(self) -> None:
        self._closed = True
        with suppress(OSError):
            self._client.cancel(list(self._remote))
            self._client.run(node.release, self._id, on_error="ignore")
        self._client.close()

    def _on_cluster(self, payload: Payload) -> Any:
        """Sent once; Dask then copies it to each node that asks. Sent again only if every copy is lost."""
        with self._lock:
            sent = self._sent.pop(payload.key, None)
            if sent is None or sent.status != "finished":
                self._client.wait_for_workers(1)  # a lost node may take its time to come back
                sent = self._client.scatter([payload], hash=False)[0]
            self._sent = dict([*self._sent.items(), (payload.key, sent)][-node.KEPT_PAYLOADS :])
            return sent

    def _try(self, payload: Payload, job: Job, future: Future[Outcome], tries: int, asker: str | None = None) -> None:
        """The job goes alone, and then again with its payload if the node that got it, the `asker`, lacks that."""
        sent = None if asker is None else self._on_cluster(payload)
        place = {} if asker is None else {"workers": [asker], "allow_other_workers": True}
        arguments = self._id, payload.key, sent, job, library_version(job.library), calibration()
        remote = self._client.submit(node.run, *arguments, pure=False, **place)
        self._remote.add(remote)

        def finish(_: Any) -> None:
            self._remote.discard(remote)
            if self._closed or future.cancelled():
                future.cancel()
                return
            with suppress(InvalidStateError):
                try:
                    if remote.status != "finished" and tries > 1:
                        self._try(payload, job, future, tries - 1)
                    elif isinstance(answer := remote.result(), str):
                        self._try(payload, job, future, tries, answer)
                    else:
                        future.set_result(answer)
                except BaseException as error:  # Dask reports lost work as a cancellation, which is no Exception
                    future.set_result(Outcome("other", message=f"the cluster lost this run: {error}".splitlines()[0]))

        remote.add_done_callback(finish)
