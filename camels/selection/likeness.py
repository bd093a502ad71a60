"""Which data sets on record resemble a new one, if any do."""

from dataclasses import dataclass

import numpy as np

from camels.records.table import ScoreTable
from camels.selection.examples import Features, columns
from camels.selection.inputs import Inputs
from camels.selection.kernel import squared_distances

FURTHEST = 20  # a feature far out of range must be allowed to show


@dataclass(frozen=True)
class Likeness:
    inputs: Inputs
    usual: float  # 95% of data sets have one of another family within this distance

    @classmethod
    def fit(cls, table: ScoreTable) -> "Likeness":
        inputs = Inputs.fit(columns(table), table.weights)
        points = inputs(columns(table), FURTHEST)
        some = slice(None, None, 1 + len(table) // 500)
        strangers = table.families[some, None] != table.families
        nearest = np.where(strangers, squared_distances(points[some], points), np.inf).min(axis=1)
        nearest = nearest[np.isfinite(nearest)]
        return cls(inputs, float(np.sqrt(np.quantile(nearest, 0.95))) if len(nearest) else 0.0)

    def distances(self, table: ScoreTable, features: Features) -> np.ndarray:
        """From each described data set to each of the table's."""
        return np.sqrt(squared_distances(self.inputs(features, FURTHEST), self.inputs(columns(table), FURTHEST)))
