"""How well a model estimates held-out ratings."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from camels.protocol.fold import Fold, Predictor


@dataclass(frozen=True)
class Estimates:
    """A model's estimate for each test row of a fold."""

    fold: Fold
    predicted: np.ndarray
    fallback_share: float

    @cached_property
    def actual(self) -> np.ndarray:
        return self.fold.test.values.astype(float)

    @cached_property
    def errors(self) -> np.ndarray:
        return self.predicted - self.actual

    def rmse(self) -> float:
        return float(np.sqrt(np.mean(self.errors**2)))

    def mae(self) -> float:
        return float(np.mean(np.abs(self.errors)))

    def nrmse(self) -> float | None:
        return _ratio(self.rmse(), np.ptp(self.fold.scale))

    def nmae(self) -> float | None:
        return _ratio(self.mae(), np.ptp(self.fold.scale))

    def mape(self) -> float | None:
        return float(np.mean(np.abs(self.errors) / self.actual)) if self.fold.scale[0] > 0 else None

    def precision(self) -> float | None:
        return self._liked_share(self.actual, among=self.predicted)

    def recall(self) -> float | None:
        return self._liked_share(self.predicted, among=self.actual)

    def _liked_share(self, ratings: np.ndarray, among: np.ndarray) -> float | None:
        low, high = self.fold.scale
        # Ratings are float32, so the middle of a scale such as 0.1-0.5 is only known to within their rounding.
        middle = (low + high) / 2 + float(np.finfo(np.float32).eps) * max(abs(low), abs(high))
        chosen = ratings[among > middle]
        return _ratio(int(np.sum(chosen > middle)), len(chosen))


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def judge(model: Predictor, fold: Fold) -> Estimates:
    """Estimate every test row."""
    predicted, fell_back = model.estimate(fold.test.users, fold.test.items)
    return Estimates(fold, predicted, float(fell_back.mean()))
