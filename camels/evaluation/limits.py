"""What a run may cost, and the form of its result."""

from dataclasses import dataclass
from typing import Any

from camels.errors import InputError
from camels.evaluation.jobs import MEGABYTE
from camels.evaluation.machine import usable_memory

Result = dict[str, Any]  # an entry of a record's "results", and a "message" where it failed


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
