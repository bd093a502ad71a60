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

    @classmethod
    def of(cls, table: ScoreTable, metric: str) -> "Examples":
        """The data sets that have this metric."""
        scores = table.values(metric)
        direction = METRICS[metric].higher_is_better
        everything = cls(metric, direction, table.algorithms, columns(table), scores, table.families, table.weights)
        return everything.take(~np.isnan(scores).all(axis=1))

    def __len__(self) -> int:
        return len(self.scores)

    def take(self, rows: np.ndarray) -> "Examples":
        features = {name: values[rows] for name, values in self.features.items()}
        return replace(
            self, features=features, scores=self.scores[rows], families=self.families[rows], weights=self.weights[rows]
        )


def columns(table: ScoreTable) -> Features:
    return dict(zip(table.feature_names, table.features.T, strict=True))


def one_row(features: Mapping[str, float]) -> Features:
    return {name: np.array([value], float) for name, value in features.items()}


def family_folds(families: np.ndarray, most: int) -> list[np.ndarray]:
    """Masks that each hold out whole families: one at a time if there are at most `most`."""
    names, member_of = np.unique(families, return_inverse=True)
    count = min(most, len(names))
    return [member_of % count == fold for fold in range(count)]
