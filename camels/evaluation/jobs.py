"""What is sent to a worker and what comes back."""

from collections.abc import Hashable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

Status = Literal["ok", "timeout", "memout", "not_applicable", "crash", "other"]
MEGABYTE = 2**20


class Payload(Protocol):
    """Data that many jobs work on. A worker receives it once, and keeps it until another key arrives."""

    @property
    def key(self) -> str: ...


class Work(Protocol):
    def warm_up(self, payload: Any) -> None:
        """Imports and other set-up, which count against no limit."""

    def run(self, payload: Any) -> Any: ...


@dataclass(frozen=True)
class Job:
    work: Work
    seconds: float  # limit on the time spent computing or hanging; waiting for a busy core is free
    memory_limit: float  # bytes
    memory: float = 0  # expected bytes, so that jobs that run together fit together
    library: str = ""
    shares: Hashable = None  # jobs with equal keys reuse each other's work
    deadline: float | None = None  # wall clock, as time.time(); stops warm-up too
    usual_seconds: float = 0  # on the reference machine, where the estimate is known to be good
    shares_fit: bool = False  # the shared work is the whole fit


@dataclass(frozen=True)
class Outcome:
    status: Status
    value: Any = None
    message: str = ""
    memory: float = 0  # peak bytes: the bare worker plus what the job added
    speed: float = 1  # of the machine that ran it, against the one that asked


class Ready(NamedTuple):
    """A worker has warmed up."""

    pid: int  # not the child's, where Python starts through a launcher, as in a virtual environment on Windows
    loaded: int  # bytes that libraries and data hold


class Pool(Protocol):
    """Somewhere to run jobs. Closing it stops those that are running."""

    @property
    def size(self) -> int: ...

    def submit(self, payload: Payload, job: Job) -> Future[Outcome]: ...

    def close(self) -> None: ...
