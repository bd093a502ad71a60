"""What is tuned on and for. The search sees only the training part of the protocol's first fold."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from camels.data.interactions import Shape
from camels.errors import InputError
from camels.evaluation.limits import Limits
from camels.evaluation.trial import Bench
from camels.protocol.dataset import Dataset
from camels.protocol.fold import Fold
from camels.protocol.metrics import Metric
from camels.protocol.splits import training_shape
from camels.records.table import COSTS
from camels.selection.objective import Measure
from camels.tuning.attempt import Answers, Scores


@dataclass
class Verdict:
    """One fold's result. Utilities rise with quality, whatever the metric's direction."""

    scores: Scores
    costs: dict[str, float]
    utility: float
    group_utilities: np.ndarray
    answers: Answers | None = None


@dataclass(frozen=True)
class Problem:
    dataset: Dataset
    measure: Measure
    limits: Limits
    _validation_folds: dict[int, Fold] = field(default_factory=dict)

    def _bench(self, part: str, rows: "Fold | None" = None) -> Bench:
        dataset = self.dataset
        data = dataset.ordered.data if rows is None else rows.train
        return Bench(dataset.fingerprint + dataset.protocol.hash + part, data, dataset.protocol, dataset.task)

    @cached_property
    def test(self) -> Bench:
        return self._bench("")

    @cached_property
    def test_fold(self) -> Fold:
        return self.test.make_fold(0)

    @cached_property
    def validation(self) -> Bench:
        """Its folds are made as the protocol makes them, so a temporal split validates on the latest rows."""
        return self._bench("validation", self.test_fold)

    def validation_fold(self, number: int) -> Fold:
        if number not in self._validation_folds:
            try:
                self._validation_folds[number] = self.validation.make_fold(number)
            except InputError:
                raise InputError("tuning with --split temporal needs more different times") from None
        return self._validation_folds[number]

    @cached_property
    def training_part(self) -> Dataset:
        prepared = replace(self.dataset.ordered, data=self.test_fold.train).compact()
        return replace(self.dataset, prepared=prepared, unpruned=self.validation_shape)

    @cached_property
    def refit_shape(self) -> Shape:
        return self.test_fold.train.shape

    @cached_property
    def validation_shape(self) -> Shape:
        return training_shape(self.refit_shape)

    @cached_property
    def metrics(self) -> tuple[Metric, ...]:
        needs = self.measure.needs
        return tuple(metric for metric in self.dataset.task.metrics() if not needs or metric.name in needs)

    @property
    def minds_cost(self) -> bool:
        return not self.measure.needs or not set(COSTS).isdisjoint(self.measure.needs)

    def verdict(self, scores: Scores, costs: dict[str, float], answers: Answers | None = None) -> Verdict:
        """Its utility is NaN where the measure is undefined."""

        def utility(values: dict[str, float]) -> float:
            try:
                return float(self.measure.utility(values | costs)) if values or not self.metrics else math.nan
            except KeyError as error:
                if error.args[0] not in [metric.name for metric in self.metrics]:
                    raise InputError(f"the objective asks for {error}, which is no metric of this task") from None
                return math.nan

        return Verdict(scores, costs, utility(scores[0]), np.array(list(map(utility, scores[1:]))), answers)

    def score(self, verdicts: list[Verdict]) -> float:
        """The mean, in the measure's own direction."""
        return float(np.mean([verdict.utility for verdict in verdicts])) * (1 if self.measure.higher_is_better else -1)
