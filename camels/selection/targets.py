"""Scores as a learner sees them: each algorithm's gap to the leaders, and last the leaders' level."""

from dataclasses import dataclass

import numpy as np

from camels.selection.examples import Examples, Features
from camels.selection.regret import FLOOR, best_of, regrets

ACCURACIES = ("ndcg", "precision", "recall", "f1", "map", "mrr", "hit-rate")


def _anchor(metric: str, features: Features) -> np.ndarray:
    """A cheap guess of the score's size, so that only the ratio to it has to be learned."""
    guess = np.ones(len(features["rows"]))
    if metric in ("rmse", "mae", "nrmse", "nmae"):
        guess = features.get(f"probe_{metric.removeprefix('n')}", guess * np.nan)
        guess = np.where(np.isnan(guess), features["rating_std"], guess)
        if metric.startswith("n"):
            guess = guess / (features["rating_max"] - features["rating_min"])
    elif "@" in metric and metric.partition("@")[0] in ACCURACIES and "probe_ndcg" in features:
        guess = np.nan_to_num(features["probe_ndcg"], nan=0.1) + 0.005
    return np.where(np.isfinite(guess) & (guess > 0), guess, 1)


@dataclass(frozen=True)
class Targets:
    metric: str
    higher_is_better: bool
    knee: float  # regrets beyond this are compressed, so that hopeless algorithms do not dominate
    lowest: float
    highest: float

    @classmethod
    def fit(cls, examples: Examples) -> "Targets":
        scores = examples.scores
        knee = max(1e-3, float(np.nanmedian(regrets(scores, examples.higher_is_better))))
        is_share = np.nanmax(scores) <= 1 and examples.metric not in ("rmse", "mae", "mape")
        lowest = 0.0 if np.nanmin(scores) >= 0 else -1e300
        return cls(examples.metric, examples.higher_is_better, knee, lowest, 1.0 if is_share else 1e300)

    def encode(self, examples: Examples) -> np.ndarray:
        """The leaders' mean is the reference, since the best score alone is partly luck."""
        best, worse = best_of(examples.scores, self.higher_is_better), -1 if self.higher_is_better else 1
        compressed = np.log1p(regrets(examples.scores, self.higher_is_better) / self.knee)
        regret = self.knee * np.expm1(_complete(compressed, examples.weights))
        lead = np.sort(regret, axis=1)[:, : max(1, regret.shape[1] // 5)].mean(axis=1, keepdims=True)
        unit = np.maximum(np.abs(best), FLOOR)
        reference = best + worse * lead * unit
        gaps = (regret - lead) * unit / np.maximum(np.abs(reference), FLOOR)
        level = np.arcsinh(reference / _anchor(self.metric, examples.features)[:, None] / FLOOR)
        return np.hstack([np.arcsinh(2 * gaps / self.knee), level])

    def decode(self, targets: np.ndarray, features: Features) -> np.ndarray:
        reference = np.sinh(targets[:, -1:]) * FLOOR * _anchor(self.metric, features)[:, None]
        loss = self.knee / 2 * np.sinh(targets[:, :-1]) * np.abs(reference)
        return (reference - loss if self.higher_is_better else reference + loss).clip(self.lowest, self.highest)


def _complete(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Fill the gaps of partial records from the algorithms that did run, by how their results go together."""
    gaps = np.isnan(values)
    if not gaps.any():
        return values
    seen_weight = weights @ ~gaps
    # An algorithm that is seldom run starts out as a poor one: one lucky record must not make it everyone's pick.
    poor = np.nanquantile(values, 0.75)
    mean = (weights @ np.nan_to_num(values) + 0.3 * poor) / (seen_weight + 0.3)
    filled = np.where(gaps, mean, values)
    patterns, pattern_of = np.unique(gaps, axis=0, return_inverse=True)
    for _ in range(3):
        centred = filled - mean
        covariance = (centred.T * weights) @ centred / weights.sum()
        covariance += np.diag(0.1 * covariance.diagonal() + 1e-6)
        for number, missing in enumerate(patterns):
            rows, known = pattern_of == number, ~missing
            if missing.any():
                slopes = np.linalg.solve(covariance[np.ix_(known, known)], covariance[np.ix_(known, missing)])
                filled[np.ix_(rows, missing)] = (mean[missing] + centred[np.ix_(rows, known)] @ slopes).clip(0)
    return filled
