"""One algorithm on one fold, as it happens inside a worker."""

import time
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from camels.data.interactions import Interactions
from camels.protocol.definition import Protocol
from camels.protocol.fold import Fold
from camels.protocol.metrics import Metric
from camels.protocol.splits import make_fold
from camels.protocol.tasks import Task
from camels.recommenders.algorithm import Algorithm, Training

if TYPE_CHECKING:
    from camels.recommenders.fitting import Fitted


@dataclass
class Bench:
    """A data set in a worker, which keeps the last fold and the work that algorithms share on it."""

    key: str
    data: Interactions  # in canonical order
    protocol: Protocol
    task: Task
    _fold_number: int | None = field(default=None, init=False)
    _shares: Hashable = field(default=None, init=False)
    _memo: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def make_fold(self, number: int) -> Fold:
        return make_fold(self.data, self.protocol, number)

    def set_up(self, algorithm: Algorithm, fold_number: int) -> None:
        from camels.recommenders.fitting import Frame

        algorithm.load()
        shares = algorithm.shares and algorithm.shares(algorithm.settings)
        if (fold_number, shares) != (self._fold_number, self._shares):
            self._memo, self._shares = {}, shares
        if fold_number != self._fold_number:
            self.fold = self.make_fold(fold_number)
            self.frame = Frame(self.fold.train, self.task.base, self.fold.scale)
            self._fold_number = fold_number

    def fit(self, algorithm: Algorithm) -> tuple["Fitted", float]:
        """The model, and the CPU seconds that it would have taken with nothing shared."""
        from camels.recommenders.fitting import fit_frame

        training = Training(self.frame.library_rows, self.protocol.seed, self._memo)
        start = time.process_time()
        fitted = fit_frame(algorithm, self.frame, training)
        self.reused_bytes = training.reused_bytes  # in memory already, so not part of this run's growth
        return fitted, time.process_time() - start + training.reused_seconds


class Measured(NamedTuple):
    scores: dict[str, float]
    fallback_share: float
    fit_seconds: float
    score_seconds: float
    shared_bytes: int


@dataclass(frozen=True)
class Trial:
    algorithm: Algorithm
    fold: int
    metrics: tuple[Metric, ...]

    def warm_up(self, payload: Bench) -> None:
        payload.set_up(self.algorithm, self.fold)

    def run(self, payload: Bench) -> Measured:
        fitted, fit_seconds = payload.fit(self.algorithm)
        start = time.process_time()
        outcome = payload.task.judge(fitted, payload.fold)
        scores = {
            metric.name: float(score) for metric in self.metrics if (score := metric.compute(outcome)) is not None
        }
        if broken := [name for name, score in scores.items() if not np.isfinite(score)]:
            raise ArithmeticError(f"{broken[0]} is not finite")
        fallback_share = float(getattr(outcome, "fallback_share", 0))
        return Measured(scores, fallback_share, fit_seconds, time.process_time() - start, payload.reused_bytes)
