"""What a meta-learner learns from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from camels.protocol.metrics import METRICS
from camels.records.table import ScoreTable

Features = Mapping[str, np.ndarray]  # name -> a value for each data set, NaN where a record lacks it


@dataclass(frozen=True)
class Examples:
    metric: str
    higher_is_better: bool
    algorithms: list[str]
    features: Features
    scores: np.ndarray  # data set x algorithm, NaN where there is none
    families: np.ndarray
    weights: np.ndarray
    whole: np.ndarray  # not a sample of another data set

    @classmethod
    def of(cls, table: ScoreTable, metric: str) -> "Examples":
        """The data sets that have this metric."""
        scores = table.values(metric)
        direction = METRICS[metric].higher_is_better
        by_row = columns(table), scores, table.families, table.weights, table.whole
        everything = cls(metric, direction, table.algorithms, *by_row)
        return everything.take(~np.isnan(scores).all(axis=1))

    def __len__(self) -> int:
        return len(self.scores)

    def take(self, rows: np.ndarray) -> "Examples":
        features = {name: values[rows] for name, values in self.features.items()}
        arrays = {name: getattr(self, name)[rows] for name in ("scores", "families", "weights", "whole")}
        return replace(self, features=features, **arrays)

    def without_samples(self) -> "Examples":
        return self.take(self.whole) if self.whole.any() else self


def columns(table: ScoreTable) -> Features:
    return dict(zip(table.feature_names, table.features.T, strict=True))


def one_row(features: Mapping[str, float]) -> Features:
    return {name: np.array([value], float) for name, value in features.items()}


def family_folds(families: np.ndarray, most: int) -> list[np.ndarray]:
    """Masks that each hold out whole families: one at a time if there are at most `most`."""
    names, member_of = np.unique(families, return_inverse=True)
    count = min(most, len(names))
    return [member_of % count == fold for fold in range(count)]
