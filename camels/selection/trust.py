"""Less weight for unreproduced data sets that the reproduced ones make implausible."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from camels.protocol.metrics import METRICS
from camels.records.merge import build_tables
from camels.records.store import Donation
from camels.records.table import ScoreTable
from camels.records.weights import ANCHOR_FAMILIES, is_anchored
from camels.rounding import significant
from camels.selection.examples import Examples, columns
from camels.selection.forecast import held_out
from camels.selection.inputs import Inputs
from camels.selection.learners import OURS
from camels.selection.regret import FLOOR, best_of, regrets

USUAL = 0.6  # this share of the reproduced data sets would keep their whole weight
STEEPNESS = 4
FURTHEST = 6  # standard deviations of a feature; one far beyond would squeeze everyone else's together
UNSEEN_GAP, LEAST_GAP = 0.5, 0.02  # the miss assumed of a pair that no anchor has, and added to every pair's
LEAST_KEPT = 1e-6


def trusted_tables(donations: Iterable[Donation]) -> list[ScoreTable]:
    """The tables that a release learns from."""
    return [screened(table) for table in build_tables(donations)]


def screened(table: ScoreTable) -> ScoreTable:
    """A row that is twice as surprising as usual, by any one metric, keeps a sixteenth of its weight."""
    from threadpoolctl import threadpool_limits

    reproduced = np.array([listing.reproduced for listing in table.datasets])
    if reproduced.all() or not is_anchored(table.datasets):
        return table
    surprise = np.zeros(len(table))
    with threadpool_limits(1):
        for metric in filter(METRICS.find, table.metrics):
            rows = ~np.isnan(table.values(metric)).all(axis=1)
            anchors = reproduced[rows]
            if METRICS[metric].per_fold and len(set(table.families[rows][anchors])) >= ANCHOR_FAMILIES:
                surprise[rows] = np.maximum(surprise[rows], _surprise(Examples.of(table, metric), anchors))
    trusted = table.take(reproduced)
    distances = np.abs(Inputs.fit(columns(trusted), trusted.weights)(columns(table), np.inf)).max(axis=1)
    excess = np.maximum(
        surprise / max(1, _usual(surprise[reproduced], trusted.weights)),
        distances / max(FURTHEST, distances[reproduced].max()),
    )
    kept = excess.clip(1) ** -STEEPNESS
    datasets = [
        listing if listing.reproduced else listing._replace(weight=significant(listing.weight * share, 3))
        for listing, share in zip(table.datasets, kept.clip(LEAST_KEPT), strict=True)
    ]
    return replace(table, datasets=datasets)


def _usual(values: np.ndarray, weights: np.ndarray) -> float:
    return float(np.quantile(values, USUAL, weights=weights, method="inverted_cdf"))


def _surprise(examples: Examples, anchors: np.ndarray) -> np.ndarray:
    """By one metric, in multiples of what is usual among the anchors."""
    trusted = examples.take(anchors)
    expected = np.empty_like(examples.scores)
    expected[anchors] = held_out(OURS, trusted, 5)
    if not anchors.all():
        expected[~anchors] = OURS.fit(trusted)(examples.take(~anchors).features)
    upset = _upset(examples, expected, anchors)
    levels = [
        np.abs(best_of(scores, examples.higher_is_better))[:, 0] + FLOOR for scores in (examples.scores, expected)
    ]
    shift = np.abs(np.log(levels[0] / levels[1]))  # moves every predicted score but no ranking, so it gets more room
    surprise: np.ndarray = np.maximum(
        upset / max(1, _usual(upset[anchors], trusted.weights)),
        shift / max(0.1, 2 * _usual(shift[anchors], trusted.weights)),
    )
    return surprise


def _upset(examples: Examples, expected: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """The most unexpected gap between two algorithms, in units of how well that gap is usually predicted.

    Related algorithms move together on real data, so even a mild favour to one of them stands out.
    """
    observed = regrets(examples.scores, examples.higher_is_better)
    knee = max(1e-3, float(np.nanmedian(observed[anchors])))
    foreseen = regrets(np.where(np.isnan(observed), np.nan, expected), examples.higher_is_better)
    misses = np.log1p(foreseen / knee) - np.log1p(observed / knee)
    upset = np.zeros(len(examples))
    for column in misses.T:
        gaps = np.abs(misses - column[:, None])
        counted = anchors[:, None] & ~np.isnan(gaps)
        own = np.where(counted, gaps, 0)  # an anchor is judged by the others, as a stranger is
        usual = (own.sum(axis=0) - own + UNSEEN_GAP) / (counted.sum(axis=0) - counted + 1)
        upset = np.fmax(upset, np.fmax.reduce(gaps / (usual + LEAST_GAP), axis=1))
    return upset
