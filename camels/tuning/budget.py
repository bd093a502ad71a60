"""The wall clock, and how much of it the final fits need."""

import math
import time
from dataclasses import dataclass, replace

from camels.errors import InputError
from camels.recommenders.algorithm import Algorithm, Range
from camels.tuning.samplers import is_whole

DEFAULT_SECONDS = 60
OVERHEAD_SECONDS = 1.0  # for starting the program, and for writing the result
GRACE = 0.04  # of the budget: how long a final fit may overrun


@dataclass(frozen=True)
class Budget:
    seconds: float  # infinite where only trials are counted
    trials: float
    started: float

    @classmethod
    def of(cls, seconds: float | None, trials: int | None) -> "Budget":
        if seconds is not None and not 0 < seconds <= 1e9:
            raise InputError("--budget must be a number of seconds above 0")
        if trials is not None and trials < 1:
            raise InputError("--trials must be at least 1")
        return cls(seconds or (math.inf if trials else DEFAULT_SECONDS), trials or math.inf, time.monotonic())

    @property
    def timed(self) -> bool:
        return math.isfinite(self.seconds)

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.started

    @property
    def left(self) -> float:
        return self.seconds - min(OVERHEAD_SECONDS, 0.1 * self.seconds) - self.elapsed

    @property
    def left_at_most(self) -> float:
        return self.left + GRACE * self.seconds


def with_effort(algorithm: Algorithm, factor: float) -> Algorithm:
    """With its effort settings, such as the number of chains, raised by `factor`, as far as their ranges go."""
    raised = {}
    for name, values in algorithm.space.items():
        if (
            isinstance(values, Range)
            and values.effort
            and (now := algorithm.settings.get(name, values.low)) < values.high
        ):
            value = min(values.high, now * factor)
            raised[name] = math.ceil(value) if is_whole(values) else value
    return replace(algorithm, settings={**algorithm.settings, **raised})
