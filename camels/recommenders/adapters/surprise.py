"""Surprise's algorithms other than kNN. Settings are named as in Surprise."""

from typing import Any

import numpy as np
import surprise

from camels.recommenders.adapters.surprise_data import WHOLE_STEPS, trainset, whole_trainset
from camels.recommenders.algorithm import Fit, Training
from camels.recommenders.scorer import Factors
from camels.recommenders.scorers.normal_noise import NormalNoise
from camels.recommenders.scorers.slope_one import SlopeOne


def normal_predictor(training: Training) -> Fit:
    data = training.data
    model = surprise.NormalPredictor().fit(trainset(training))
    rng = np.random.default_rng(training.seed)
    keys = (rng.integers(2**64, size=size, dtype=np.uint64) | np.uint64(1) for size in (data.n_users, data.n_items))
    return Fit(NormalNoise(data.n_items, float(model.trainset.global_mean), float(model.sigma), *keys), model)


def baseline_only(training: Training, **settings: Any) -> Fit:
    model = surprise.BaselineOnly(bsl_options=settings, verbose=False).fit(trainset(training))
    return Fit(Factors.biases(model.trainset.global_mean, model.bu, model.bi), model)


def svd(training: Training, **settings: Any) -> Fit:
    model = surprise.SVD(random_state=training.seed, **settings).fit(trainset(training))
    return _factors(model, model.pu, model.biased)


def nmf(training: Training, **settings: Any) -> Fit:
    model = surprise.NMF(random_state=training.seed, **settings).fit(trainset(training))
    return _factors(model, model.pu, model.biased)


def svd_plus_plus(training: Training, **settings: Any) -> Fit:
    model = surprise.SVDpp(random_state=training.seed, cache_ratings=True, **settings).fit(trainset(training))
    rated = training.data.matrix()
    rated.data[:] = 1
    return _factors(model, model.pu + rated @ model.yj / np.sqrt(training.data.user_counts)[:, None], biased=True)


def slope_one(training: Training) -> Fit:
    data = training.data
    model = surprise.SlopeOne().fit(whole_trainset(data))
    model.trainset = trainset(training)
    model.user_mean = np.divide(model.user_mean, WHOLE_STEPS)
    comparable = model.freq > 0
    for deviations, known in zip(model.dev, comparable, strict=True):  # row by row, to need no third n x n array
        deviations[:] = np.where(known, deviations, 0) / WHOLE_STEPS
    return Fit(SlopeOne(data.n_items, model.user_mean, data.matrix(), model.dev, comparable), model)


def co_clustering(training: Training, **settings: Any) -> Fit:
    model = surprise.CoClustering(random_state=training.seed, **settings).fit(whole_trainset(training.data))
    model.trainset = trainset(training)
    for averages in (model.user_mean, model.item_mean, model.avg_cltr_u, model.avg_cltr_i, model.avg_cocltr):
        averages /= WHOLE_STEPS
    user_biases = model.user_mean - model.avg_cltr_u[model.cltr_u]
    item_biases = model.item_mean - model.avg_cltr_i[model.cltr_i]
    # An item's one-hot cluster picks the co-cluster's mean out of its user's row of them.
    factors = model.avg_cocltr[model.cltr_u], np.eye(model.n_cltr_i)[model.cltr_i]
    return Fit(Factors(training.data.n_items, 0.0, user_biases, item_biases, *factors), model)


def _factors(model: Any, user_factors: np.ndarray, biased: bool) -> Fit:
    offset = float(model.trainset.global_mean) if biased else 0.0
    return Fit(Factors(len(model.qi), offset, model.bu, model.bi, user_factors, model.qi), model)
