"""The registry of metrics: each is one function of a task's outcome, and a direction."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from camels.protocol.ranking_metrics import CUTOFFS, Lists
from camels.protocol.rating_metrics import Estimates
from camels.registry import Registry

MAIN_CUTOFF = 10


@dataclass(frozen=True)
class Metric:
    """`compute` takes `Estimates` for rating or `Lists` for ranking, and gives None where it is undefined."""

    name: str
    task: str
    compute: Callable[[Any], float | None]
    higher_is_better: bool
    per_fold: bool = True  # whether records keep each fold's score beside the mean
    summary: str = ""


_RATING = [
    ("rmse", Estimates.rmse, False, "root mean squared error"),
    ("mae", Estimates.mae, False, "mean absolute error"),
    ("nrmse", Estimates.nrmse, False, "RMSE over the rating range"),
    ("nmae", Estimates.nmae, False, "MAE over the rating range"),
    ("mape", Estimates.mape, False, "mean absolute error as a share of the true rating"),
    ("precision", Estimates.precision, True, "share of predicted likes that are likes"),
    ("recall", Estimates.recall, True, "share of likes that are predicted"),
]

_RANKING = [
    ("ndcg", Lists.ndcg, True, "hits discounted by rank, against the best possible list"),
    ("precision", Lists.precision, True, "share of the list that is hits"),
    ("recall", Lists.recall, True, "share of a user's test items that are listed"),
    ("f1", Lists.f1, True, "harmonic mean of a user's precision and recall"),
    ("map", Lists.average_precision, True, "mean of the precision at each hit"),
    ("mrr", Lists.reciprocal_rank, True, "one over the rank of the first hit"),
    ("hit-rate", Lists.hit_rate, True, "share of users with a hit"),
    ("coverage", Lists.coverage, True, "share of items that are listed for anyone"),
    ("hit-coverage", Lists.hit_coverage, True, "share of items that are a hit for anyone"),
    ("novelty", Lists.novelty, True, "rarity of the listed items, in bits"),
    ("gini", Lists.gini, False, "how unequally items are listed"),
]


def _built_in() -> Iterator[Metric]:
    for name, compute, higher_is_better, summary in _RATING:
        yield Metric(name, "rating", compute, higher_is_better, summary=summary)
    for name, at_cutoff, higher_is_better, summary in _RANKING:
        for k in CUTOFFS:
            yield Metric(f"{name}@{k}", "ranking", partial(at_cutoff, k=k), higher_is_better, k == MAIN_CUTOFF, summary)


METRICS: Registry[Metric] = Registry("metric", _built_in)
