"""Bayesian matrix factorisation by Gibbs sampling, as myfm's factorisation machines over users and items."""

import io
import warnings
from contextlib import redirect_stderr
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from camels.data.interactions import Interactions
from camels.recommenders.algorithm import Fit, NotApplicableError, Training
from camels.recommenders.scorer import Factors
from camels.recommenders.scorers.levels import Ordinal, Snapped

with warnings.catch_warnings(action="ignore"):  # myfm 0.4 imports the deprecated pkg_resources
    import myfm

MOST_LEVELS = 21  # 0 to 10 in halves


class Side(NamedTuple):
    """What every posterior sample says about each user, or each item."""

    biases: np.ndarray  # members by samples
    factors: np.ndarray  # members by samples by rank


def bayesian_mf(
    training: Training, rank: int = 10, samples: int = 100, implicit: bool = False, snap: bool = False
) -> Fit:
    key = "myfm regression", rank, samples, implicit
    fit = training.shared(key, lambda: _regression(training, rank, samples, implicit))
    if not snap:
        return fit
    levels = np.unique(training.data.values).astype(float)
    return fit._replace(scorer=Snapped(training.data.n_items, fit.scorer, levels))


def ordered_probit(
    training: Training, rank: int = 10, samples: int = 100, implicit: bool = False, median: bool = True
) -> Fit:
    values = training.data.values.astype(float)
    classes = rating_classes(values)
    if not classes.any():
        raise NotApplicableError("an ordinal model needs ratings that differ")
    key = "myfm ordered probit", rank, samples, implicit
    scorer, model = training.shared(key, lambda: _ordinal(training, classes, rank, samples, implicit))
    centre: Any = np.median if median else np.mean
    levels = np.array([centre(values[classes == level]) for level in range(classes.max() + 1)])
    return Fit(replace(scorer, levels=levels, median=median), model)


def rating_classes(values: np.ndarray) -> np.ndarray:
    """Each rating's place among the levels of the scale, or among quantile bins if there are many levels."""
    levels, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(levels) <= MOST_LEVELS:
        return level
    middle_quantiles = (np.cumsum(counts) - counts / 2) / len(values)
    return np.unique((middle_quantiles * MOST_LEVELS).astype(int), return_inverse=True)[1][level]


def side_features(data: Interactions, implicit: bool) -> list[sparse.csr_matrix]:
    """One row per user and one per item: who it is and, if `implicit`, whom it met."""
    identities = [sparse.identity(size, format="csr") for size in (data.n_users, data.n_items)]
    if not implicit:
        return identities
    met = data.matrix().astype(float)
    met.data[:] = 1
    sides = zip(identities, (met, met.T), (data.user_counts, data.item_counts), strict=True)
    return [sparse.hstack([own, sparse.diags(counts**-0.5) @ others], format="csr") for own, others, counts in sides]


def _regression(training: Training, rank: int, samples: int, implicit: bool) -> Fit:
    values = training.data.values.astype(float)
    mean, spread = values.mean(), values.std() or 1.0
    model = myfm.MyFMRegressor(rank, random_seed=training.seed)
    features = _sample(model, training.data, (values - mean) / spread, samples, implicit)
    for sample in model.predictor_.samples:  # so that the library's model, too, predicts on the rating scale
        sample.w0, sample.w, sample.V = mean + spread * sample.w0, spread * sample.w, np.sqrt(spread) * sample.V
    users, items = _sides(model, features)
    # The mean of the samples' dot products is one long dot product.
    user_factors, item_factors = (side.factors.reshape(len(side.factors), -1) for side in (users, items))
    user_factors /= users.factors.shape[1]
    biases = (side.biases.mean(axis=1, dtype=float) for side in (users, items))
    return Fit(Factors(training.data.n_items, 0.0, next(biases), next(biases), user_factors, item_factors), model)


def _ordinal(training: Training, classes: np.ndarray, rank: int, samples: int, implicit: bool) -> tuple[Ordinal, Any]:
    model = myfm.MyFMOrderedProbit(rank, random_seed=training.seed)
    users, items = _sides(model, _sample(model, training.data, classes, samples, implicit))
    cutpoints = np.ascontiguousarray(model.cutpoint_samples.T)
    arrays = users.biases, items.biases, users.factors, items.factors, cutpoints, np.arange(len(cutpoints) + 1.0)
    return Ordinal(training.data.n_items, *arrays, median=True), model


def _sample(model: Any, data: Interactions, targets: np.ndarray, samples: int, implicit: bool) -> list[Any]:
    """Fit, with a prior of its own for each kind of feature, and return the features."""
    features = side_features(data, implicit)
    groups = [data.n_users, data.n_items, data.n_items, data.n_users] if implicit else [data.n_users, data.n_items]
    if implicit:
        rows = None
        blocks = [myfm.RelationBlock(*side) for side in zip((data.users, data.items), features, strict=True)]
    else:
        rows, blocks = sparse.hstack([features[0][data.users], features[1][data.items]], format="csr"), []
    with redirect_stderr(io.StringIO()):  # its progress bar has no switch
        model.fit(rows, targets, X_rel=blocks, n_iter=samples, group_shapes=groups, callback=lambda *_: (False, None))
    return features


def _sides(model: Any, features: list[sparse.csr_matrix]) -> list[Side]:
    """Reduce each sample to biases and factors: what a side's features do with one another is part of its bias."""
    samples = model.predictor_.samples
    sides, first = [], 0
    for matrix in features:
        own, squared = slice(first, first + matrix.shape[1]), matrix.power(2)
        shape = matrix.shape[0], len(samples)
        side = Side(np.empty(shape, np.float32), np.empty((*shape, model.rank), np.float32))
        for number, sample in enumerate(samples):
            weights = np.ascontiguousarray(sample.V[own])
            side.factors[:, number] = factors = matrix @ weights
            within = (np.vecdot(factors, factors) - squared @ np.vecdot(weights, weights)) / 2
            side.biases[:, number] = sample.w0 / len(features) + matrix @ sample.w[own] + within
        sides.append(side)
        first = own.stop
    return sides
