"""Less weight for unreproduced data sets whose scores the reproduced ones make implausible."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from camels.protocol.metrics import METRICS
from camels.records.merge import build_tables
from camels.records.store import Donation
from camels.records.table import ScoreTable
from camels.records.weights import ANCHOR_FAMILIES, is_anchored
from camels.rounding import significant
from camels.selection.examples import Examples
from camels.selection.forecast import held_out
from camels.selection.learners import OURS
from camels.selection.regret import regrets

USUAL = 0.9  # this share of the reproduced data sets would keep their whole weight
STEEPNESS = 4
LEAST_KEPT = 1e-4


def trusted_tables(donations: Iterable[Donation]) -> list[ScoreTable]:
    """The tables that a release learns from."""
    return [screened(table) for table in build_tables(donations)]


def screened(table: ScoreTable) -> ScoreTable:
    """A row that is twice as surprising as usual, by any one metric, keeps a sixteenth of its weight."""
    from threadpoolctl import threadpool_limits

    reproduced = np.array([listing.reproduced for listing in table.datasets])
    if reproduced.all() or not is_anchored(table.datasets):
        return table
    kept = np.ones(len(table))
    with threadpool_limits(1):
        for metric in filter(METRICS.find, table.metrics):
            rows = ~np.isnan(table.values(metric)).all(axis=1)
            anchors = reproduced[rows]
            if METRICS[metric].per_fold and len(set(table.families[rows][anchors])) >= ANCHOR_FAMILIES:
                kept[rows] = np.minimum(kept[rows], _plausibility(Examples.of(table, metric), anchors))
    datasets = [
        listing if listing.reproduced else listing._replace(weight=significant(listing.weight * share, 3))
        for listing, share in zip(table.datasets, kept.clip(LEAST_KEPT), strict=True)
    ]
    return replace(table, datasets=datasets)


def _plausibility(examples: Examples, anchors: np.ndarray) -> np.ndarray:
    trusted = examples.take(anchors)
    expected = np.empty_like(examples.scores)
    expected[anchors] = held_out(OURS, trusted, 5)
    if not anchors.all():
        expected[~anchors] = OURS.fit(trusted)(examples.take(~anchors).features)
    surprise = _surprise(examples, expected, anchors)
    usual = np.quantile(surprise[anchors], USUAL, weights=trusted.weights, method="inverted_cdf")
    plausibility: np.ndarray = (max(usual, 1) / np.maximum(surprise, max(usual, 1))) ** STEEPNESS
    return plausibility


def _surprise(examples: Examples, expected: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """How far any algorithm beat expectations, against the row's others and in units of its usual miss."""
    ran = ~np.isnan(examples.scores)
    observed = regrets(examples.scores, examples.higher_is_better)
    knee = max(1e-3, float(np.nanmedian(observed[anchors])))
    foreseen = regrets(np.where(ran, expected, np.nan), examples.higher_is_better)
    gain = np.ma.masked_invalid(np.log1p(foreseen / knee) - np.log1p(observed / knee))
    gain = gain - np.ma.median(gain, axis=1)[:, None]
    usual = np.ma.median(abs(gain[anchors]), axis=0)
    usual = np.maximum(usual.filled(0), np.ma.median(usual) + 1e-3)
    surprise: np.ndarray = (gain / usual).max(axis=1).filled(0)
    return surprise
