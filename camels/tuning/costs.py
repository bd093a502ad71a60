"""How long a fit will take here and now: predicted at first, then from the most similar fit that was timed."""

import math
import time
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from statistics import median
from typing import NamedTuple

from camels.data.interactions import Shape
from camels.evaluation.jobs import MEGABYTE
from camels.recommenders.algorithm import Algorithm
from camels.tuning.attempt import Attempted
from camels.tuning.prior import Prior
from camels.tuning.problem import Problem

ROUND_TRIP = 0.05  # seconds that any job takes
IMPORT_SECONDS = {"lenskit": 5.0, "": 0.5}  # until they have been measured
USUAL_IMPORT_SECONDS = 1.5
SECONDS_PER_RANKED_ITEM = 1e-8


class _Timed(NamedTuple):
    estimate: float  # the algorithm's own, which shows how its settings and the data's size matter
    fit: float
    score: float


class Costs:
    def __init__(self, problem: Problem, prior: Prior, timed: bool) -> None:
        self._problem = problem
        shape = problem.validation_shape
        ranks = problem.dataset.task.base == "ranking"
        scoring = SECONDS_PER_RANKED_ITEM * shape.users * shape.items if ranks else 1e-6 * shape.rows
        self._predicted: dict[str, list[_Timed]] = {}
        for entry in prior.entries:
            estimate = _estimate(entry, shape)
            predicted = _Timed(estimate, prior.fit_seconds.get(entry.name, estimate), scoring)
            self._predicted.setdefault(entry.base_name, []).append(predicted)
        self._measured: dict[str, list[_Timed]] = {}
        self._surprises = [1.0]  # measured over predicted time, for each family's first fit
        self._recent: deque[tuple[float, float]] = deque(
            [_pace() if timed else (1, 1)], maxlen=30
        )  # wall and processor seconds
        self._imports: dict[str, float] = {}
        self._jobs: Counter[str] = Counter()  # by library, since a worker was last replaced

    def learn(self, algorithm: Algorithm, fit_seconds: float, score_seconds: float) -> None:
        shape = self._problem.validation_shape
        if algorithm.base_name not in self._measured:
            predicted = _scaled(self._predicted[algorithm.base_name], _estimate(algorithm, shape))
            self._surprises.append((fit_seconds + score_seconds + 0.2) / (predicted + 0.2))
        timed = _Timed(_estimate(algorithm, shape), fit_seconds, score_seconds)
        self._measured.setdefault(algorithm.base_name, []).append(timed)

    def learn_pace(self, algorithm: Algorithm, attempted: Attempted, waited: float) -> None:
        """A busy machine stretches processor time, and a library's first job in each worker waits for its import."""
        self._recent.append((attempted.wall_seconds, attempted.busy_seconds))
        self._imports[algorithm.library] = max(self._imports.get(algorithm.library, 0), waited - attempted.wall_seconds)

    def use_worker(self, algorithm: Algorithm) -> None:
        self._jobs[algorithm.library] += 1

    def lose_worker(self) -> None:
        self._jobs.clear()

    @property
    def slowness(self) -> float:
        wall, busy = map(sum, zip(*self._recent, strict=True))
        return max(1.0, wall / max(busy, 1e-3))

    def seconds(self, algorithm: Algorithm, refit: bool = False) -> float:
        """Wall time on a validation fold, or on the test fold."""
        estimate = _estimate(algorithm, self._problem.refit_shape if refit else self._problem.validation_shape)
        if measured := self._measured.get(algorithm.base_name):
            busy = _scaled(measured, estimate)
        else:
            busy = _scaled(self._predicted[algorithm.base_name], estimate) * median(self._surprises)
        return (busy + ROUND_TRIP) * self.slowness

    def start_up(self, algorithm: Algorithm) -> float:
        """The wait if the job lands on a worker that has not loaded its library."""
        guess = IMPORT_SECONDS.get(algorithm.library, USUAL_IMPORT_SECONDS) * self.slowness
        return self._imports.get(algorithm.library, guess)

    def first_import(self, algorithm: Algorithm) -> float:
        return 0 if algorithm.library in self._imports else self.start_up(algorithm)

    def refit_seconds(self, algorithms: Sequence[Algorithm], workers: int) -> float:
        """Until the last has finished, when the longest start first."""
        loads = [0.0] * workers
        for seconds in sorted((self.seconds(one, refit=True) for one in algorithms), reverse=True):
            loads[loads.index(min(loads))] += seconds
        unloaded = [one for one in algorithms if self._jobs[one.library] <= workers]
        return max(loads) + max(map(self.start_up, unloaded), default=0)

    def fit_in_memory(self, algorithms: Iterable[Algorithm]) -> bool:
        """All at once, as a blend holds them."""
        needed = sum(one.memory(self._problem.refit_shape, one.settings) for one in algorithms)
        return needed <= self._problem.limits.memory_mb * MEGABYTE


def _pace() -> tuple[float, float]:
    """A first look at how busy this machine is."""
    wall, start = time.perf_counter(), time.thread_time()
    while time.thread_time() < start + 0.06:
        pass
    return time.perf_counter() - wall, time.thread_time() - start


def _estimate(algorithm: Algorithm, shape: Shape) -> float:
    return max(1e-6, algorithm.seconds(shape, algorithm.settings))


def _scaled(timings: list[_Timed], estimate: float) -> float:
    latest_first = reversed(timings)
    nearest = sorted(latest_first, key=lambda timed: abs(math.log(estimate / timed.estimate)))[:3]
    alike = [timed for timed in nearest if 0.8 < timed.estimate / nearest[0].estimate < 1.25]
    return median(timed.fit * (ratio := estimate / timed.estimate) + timed.score * max(1, ratio) for timed in alike)
