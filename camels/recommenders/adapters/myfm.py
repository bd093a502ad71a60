"""Bayesian matrix factorisation by Gibbs sampling, as myfm's factorisation machines over users and items."""

import io
import math
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from camels.data.interactions import Interactions
from camels.recommenders.algorithm import Fit, NotApplicableError, Training
from camels.recommenders.rating_costs import WHOLE_CHAINS
from camels.recommenders.scorer import Factors
from camels.recommenders.scorers.levels import Ordinal, Snapped

with warnings.catch_warnings(action="ignore"):  # myfm 0.4 imports the deprecated pkg_resources
    import myfm

MOST_LEVELS = 21  # 0 to 10 in halves


class Sampling(NamedTuple):
    rank: int
    samples: int  # in each chain
    implicit: bool
    chains: int


class Posterior(NamedTuple):
    """What each kept sample says. Samples run along the second axis."""

    user_biases: np.ndarray
    item_biases: np.ndarray
    user_factors: np.ndarray  # users by samples by rank
    item_factors: np.ndarray
    cutpoints: np.ndarray  # between the levels of an ordinal model


def bayesian_mf(
    training: Training, rank: int = 10, samples: int = 100, implicit: bool = False, snap: bool = False, chains: int = 1
) -> Fit:
    sampling = Sampling(rank, samples, implicit, chains)
    fit = training.shared(("myfm regression", sampling), lambda: _regression(training, sampling))
    if not snap:
        return fit
    levels = np.unique(training.data.values).astype(float)
    return fit._replace(scorer=Snapped(training.data.n_items, fit.scorer, levels))


def ordered_probit(
    training: Training, rank: int = 10, samples: int = 100, implicit: bool = False, median: bool = True, chains: int = 1
) -> Fit:
    values = training.data.values.astype(float)
    classes = rating_classes(values)
    if not classes.any():
        raise NotApplicableError("an ordinal model needs ratings that differ")
    sampling = Sampling(rank, samples, implicit, chains)
    posterior, model = training.shared(("myfm ordered probit", sampling), lambda: _ordinal(training, classes, sampling))
    centre: Any = np.median if median else np.mean
    levels = np.array([centre(values[classes == level]) for level in range(classes.max() + 1)])
    return Fit(Ordinal(training.data.n_items, *posterior, levels, median), model)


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


def _regression(training: Training, sampling: Sampling) -> Fit:
    values = training.data.values.astype(float)
    mean, spread = values.mean(), values.std() or 1.0

    def chain(seed: int, features: list[Any]) -> Any:
        model = myfm.MyFMRegressor(sampling.rank, random_seed=seed)
        _sample(model, training.data, features, (values - mean) / spread, sampling)
        for sample in model.predictor_.samples:  # so that the library's model, too, predicts on the rating scale
            sample.w0, sample.w, sample.V = mean + spread * sample.w0, spread * sample.w, np.sqrt(spread) * sample.V
        return model

    posterior, model = _pooled(training, sampling, chain)
    # The mean of the samples' dot products is one long dot product.
    user_factors = posterior.user_factors.reshape(training.data.n_users, -1)
    user_factors /= posterior.user_biases.shape[1]
    item_factors = posterior.item_factors.reshape(training.data.n_items, -1)
    user_biases = posterior.user_biases.mean(axis=1, dtype=float)
    item_biases = posterior.item_biases.mean(axis=1, dtype=float)
    return Fit(Factors(training.data.n_items, 0.0, user_biases, item_biases, user_factors, item_factors), model)


def _ordinal(training: Training, classes: np.ndarray, sampling: Sampling) -> tuple[Posterior, Any]:
    def chain(seed: int, features: list[Any]) -> Any:
        model = myfm.MyFMOrderedProbit(sampling.rank, random_seed=seed)
        _sample(model, training.data, features, classes, sampling)
        return model

    return _pooled(training, sampling, chain)


def _pooled(training: Training, sampling: Sampling, chain: Callable[[int, list[Any]], Any]) -> tuple[Posterior, Any]:
    """The samples of all chains, and the last chain's model. A chain stays near one solution, so several say more."""
    features = side_features(training.data, sampling.implicit)
    step = math.ceil(sampling.chains / WHOLE_CHAINS)
    parts = []
    for number in range(sampling.chains):
        model = None  # frees the last chain before the next one grows
        model = chain(training.seed + number, features)
        parts.append(_posterior(model, features, step))
    if len(parts) == 1:
        return parts[0], model
    return Posterior(*(np.concatenate(arrays, axis=1) for arrays in zip(*parts, strict=True))), model


def _sample(model: Any, data: Interactions, features: list[Any], targets: np.ndarray, sampling: Sampling) -> None:
    """Fit, with a prior of its own for each kind of feature."""
    if sampling.implicit:
        rows, groups = None, [data.n_users, data.n_items, data.n_items, data.n_users]
        blocks = [myfm.RelationBlock(*side) for side in zip((data.users, data.items), features, strict=True)]
    else:
        rows = sparse.hstack([features[0][data.users], features[1][data.items]], format="csr")
        blocks, groups = [], [data.n_users, data.n_items]
    with redirect_stderr(io.StringIO()):  # its progress bar has no switch
        model.fit(
            rows, targets, X_rel=blocks, n_iter=sampling.samples, group_shapes=groups, callback=lambda *_: (False, None)
        )


def _posterior(model: Any, features: list[sparse.csr_matrix], step: int) -> Posterior:
    """Reduce each sample to biases and factors: what a side's features do with one another is part of its bias."""
    samples = model.predictor_.samples[::step]
    biases = [np.empty((matrix.shape[0], len(samples)), np.float32) for matrix in features]
    factors = [np.empty((*side.shape, model.rank), np.float32) for side in biases]
    first = 0
    for side, matrix in enumerate(features):
        own, squared = slice(first, first + matrix.shape[1]), matrix.power(2)
        for number, sample in enumerate(samples):
            weights = np.ascontiguousarray(sample.V[own])
            factors[side][:, number] = summed = matrix @ weights
            within = (np.vecdot(summed, summed) - squared @ np.vecdot(weights, weights)) / 2
            biases[side][:, number] = sample.w0 / len(features) + matrix @ sample.w[own] + within
        first = own.stop
    cutpoints = np.array([np.ravel(sample.cutpoints) for sample in samples]).T.copy()
    return Posterior(biases[0], biases[1], factors[0], factors[1], cutpoints)
