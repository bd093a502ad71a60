"""An algorithm, a metric, a meta-learner and a task, added from another package."""

from dataclasses import replace

import numpy as np

import camels
from camels.protocol import ranking_metrics
from camels.protocol.fold import Fold, Predictor
from camels.protocol.rating_metrics import Estimates
from camels.recommenders.algorithm import Training
from camels.selection.examples import Examples
from camels.selection.learners import Predict


def item_means(training: Training, damping: float) -> camels.Fit:
    data = training.data
    mean = data.values.mean()
    offsets = np.bincount(data.items, data.values - mean) / (data.item_counts + damping)
    return camels.Fit(camels.Factors.biases(mean, np.zeros(data.n_users), offsets))


def worst_error(outcome: Estimates) -> float:
    return np.abs(outcome.errors).max()


def same_for_all(examples: Examples) -> Predict:
    means = np.nanmean(examples.scores, axis=0)
    return lambda features: np.tile(means, (len(features["rows"]), 1))


def judge_long_tail(model: Predictor, fold: Fold) -> ranking_metrics.Lists:
    """Only hits outside the most popular tenth of the items count."""
    popularity = fold.train.item_counts
    in_tail = popularity[fold.test.items] <= np.quantile(popularity, 0.9)
    return ranking_metrics.judge(model, replace(fold, test=fold.test.take(in_tail)))


camels.register(
    camels.Algorithm(
        "example.ItemMean", ("rating",), item_means, {"damping": 5.0}, {"damping": camels.Range(0.1, 50.0, log=True)}
    )
)
camels.register(camels.Metric("worst-error", "rating", worst_error, higher_is_better=False))
camels.register(camels.Learner("same_for_all", same_for_all))
camels.register(camels.Task("long-tail", base="ranking", metric="recall@10", judge=judge_long_tail))
