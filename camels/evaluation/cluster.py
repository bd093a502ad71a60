"""Workers on a Dask cluster."""

import logging
import math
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

    def _supply(self, address: str, payload: Payload) -> None:
        """Past Dask's own data handling, which drops and fetches copies as it sees fit.

        Only Dask's one callback thread comes here, so nothing can arrive between the question and the delivery.
        """
        if not self._client.run(node.holds, self._id, payload.key, workers=[address])[address]:
            self._client.run(node.keep, self._id, payload, workers=[address])

    def _try(self, payload: Payload, job: Job, future: Future[Outcome], tries: int, asker: str | None = None) -> None:
        """The job goes alone, and again once the node that got it, the `asker`, has its payload."""
        if asker is not None:
            try:
                self._supply(asker, payload)
            except (OSError, KeyError):  # the node has gone
                if (tries := tries - 1) < 1:
                    raise
        place = {} if asker is None else {"workers": [asker], "allow_other_workers": True}
        arguments = self._id, payload.key, job, library_version(job.library), calibration()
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
