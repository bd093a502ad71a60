"""What a run may cost, and the form of its result."""

from dataclasses import dataclass
from typing import Any

from camels.errors import InputError
from camels.evaluation.jobs import MEGABYTE, Job, Outcome
from camels.evaluation.machine import REFERENCE_CALIBRATION, calibration, usable_memory

Result = dict[str, Any]  # an entry of a record's "results", and a "message" where it failed

HOPELESS = 5  # times the limit; no long run on record took under a fifth of its estimate
WORTH_SKIPPING = 60  # seconds; smaller estimates are rough, and trying costs little


@dataclass(frozen=True)
class Limits:
    """For each fit with its scoring."""

    seconds: float
    memory_mb: float

    @classmethod
    def of(cls, seconds: float = 600, memory_mb: float | None = None) -> "Limits":
        limits = cls(seconds, usable_memory() // MEGABYTE if memory_mb is None else memory_mb)
        if not (0 < limits.seconds <= 1e9 and 0 < limits.memory_mb <= 1e9):
            raise InputError("--time-limit and --memory-limit must be above 0 and at most 1e9")
        return limits


def refusal_of(job: Job) -> Outcome | None:
    """The outcome of a job that, by its estimates, cannot keep to its limits on this machine."""
    if job.memory > job.memory_limit:
        return Outcome("memout", message=f"needs about {job.memory / MEGABYTE:,.0f} MB", memory=job.memory_limit)
    if job.usual_seconds > WORTH_SKIPPING:
        seconds = job.usual_seconds * calibration() / REFERENCE_CALIBRATION
        if seconds > HOPELESS * job.seconds:
            return Outcome("timeout", message=f"needs about {seconds:,.0f} s")
    return None
