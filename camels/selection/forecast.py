"""Predicted scores of one metric, with the uncertainty that held-out families showed."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from camels.protocol.splits import ENOUGH_TEST_ROWS
from camels.selection.examples import Examples, Features, family_folds
from camels.selection.learners import Learner, Predict
from camels.selection.regret import FLOOR, best_of
from camels.selection.targets import Targets

COVERAGE = 0.8
CALIBRATION_FOLDS = 10
FEWEST_FAMILIES = 4  # to learn the intervals from
WIDE = 0.5  # the relative error assumed until then


class Predicted(NamedTuple):
    scores: np.ndarray
    low: np.ndarray
    high: np.ndarray


def held_out(learner: Learner, examples: Examples, folds: int) -> np.ndarray:
    """Each data set's scores as predicted without its family."""
    predicted = np.empty_like(examples.scores)
    for tested in family_folds(examples.families, folds):
        predicted[tested] = learner.fit(examples.take(~tested))(examples.take(tested).features)
    return predicted


def _smallness(features: Features) -> np.ndarray:
    return ENOUGH_TEST_ROWS / features["rows"].clip(300, ENOUGH_TEST_ROWS)


def _yardstick(scores: np.ndarray, features: Features, noisiness: float) -> np.ndarray:
    """Errors grow with the score, and for some metrics on small data, whose scores are noisy."""
    size = np.abs(scores)
    return (size + 0.2 * size.mean(axis=1, keepdims=True) + 1e-9) * _smallness(features)[:, None] ** noisiness


def _noisiness(predicted: np.ndarray, examples: Examples) -> float:
    """The power of smallness by which errors grow: at most the square root, as for a mean."""
    errors = np.abs(examples.scores - predicted) / _yardstick(predicted, examples.features, 0)
    logs = np.log([_smallness(examples.features), np.nanmedian(errors, axis=1) + 1e-9])
    variance, covariance = np.cov(logs, aweights=examples.weights, ddof=0)[0]
    return float(np.clip(covariance / (variance + 0.1), 0, 0.5))


@dataclass(frozen=True)
class Forecast:
    predict: Predict
    bounds: np.ndarray  # the lowest and highest score that the metric allows
    below: np.ndarray  # each algorithm's interval, in yardsticks
    above: np.ndarray
    noisiness: float
    gap_errors: np.ndarray  # algorithm x algorithm: typical error of the predicted gap, relative to the best score

    @classmethod
    def fit(cls, learner: Learner, examples: Examples) -> "Forecast":
        targets, count = Targets.fit(examples), len(examples.algorithms)
        below, above, gap_errors = np.full(count, WIDE), np.full(count, WIDE), np.zeros((count, count))
        noisiness = 0.0
        if len(set(examples.families)) >= FEWEST_FAMILIES:
            predicted = held_out(learner, examples, CALIBRATION_FOLDS)
            misses, noisiness = examples.scores - predicted, _noisiness(predicted, examples)
            errors, tail = misses / _yardstick(predicted, examples.features, noisiness), (1 - COVERAGE) / 2
            for column, known in enumerate(~np.isnan(errors.T)):
                if known.sum() >= FEWEST_FAMILIES:
                    ends = np.quantile(
                        errors[known, column], [tail, 1 - tail], weights=examples.weights[known], method="inverted_cdf"
                    )
                    below[column], above[column] = max(0, -ends[0]), max(0, ends[1])
            relative = misses / np.maximum(np.abs(best_of(predicted, examples.higher_is_better)), FLOOR)
            gaps = np.ma.masked_invalid(np.abs(relative[:2000, :, None] - relative[:2000, None, :]))
            gap_errors = np.ma.median(gaps, axis=0).filled(0)
        bounds = np.array([targets.lowest, targets.highest])
        return cls(learner.fit(examples), bounds, below, above, noisiness, gap_errors)

    def __call__(self, features: Features) -> Predicted:
        return self.around(np.asarray(self.predict(features), float), features)

    def around(self, scores: np.ndarray, features: Features) -> Predicted:
        yardstick = _yardstick(scores, features, self.noisiness)
        ends = scores, scores - self.below * yardstick, scores + self.above * yardstick
        return Predicted(*(end.clip(*self.bounds) for end in ends))
