"""Surprise's four kNN algorithms, which differ in what they take out of the ratings before averaging."""

from typing import Any

import numpy as np
import surprise
from scipy.sparse import csr_matrix

from camels.data.interactions import Interactions
from camels.recommenders.adapters import surprise_similarity
from camels.recommenders.adapters.surprise import baseline_only
from camels.recommenders.adapters.surprise_data import trainset
from camels.recommenders.algorithm import Fit, NotApplicableError, Training
from camels.recommenders.scorer import Factors
from camels.recommenders.scorers.neighbours import DenseNeighbours


def basic(training: Training, **settings: Any) -> Fit:
    model = _fit(surprise.KNNBasic, training, **settings)
    return _neighbours(model, training.data, _subject_means(model, np.zeros(model.n_x)), needs_neighbour=True)


def with_means(training: Training, **settings: Any) -> Fit:
    model = _fit(surprise.KNNWithMeans, training, **settings)
    return _neighbours(model, training.data, _subject_means(model, model.means))


def with_z_score(training: Training, **settings: Any) -> Fit:
    if np.ptp(training.data.values) == 0:
        raise NotApplicableError("z-scores need ratings that differ")
    model = _fit(surprise.KNNWithZScore, training, **settings)
    return _neighbours(model, training.data, _subject_means(model, model.means), model.sigmas)


def baseline(training: Training, **settings: Any) -> Fit:
    model = _fit(surprise.KNNBaseline, training, **settings)
    return _neighbours(model, training.data, Factors.biases(model.trainset.global_mean, model.bu, model.bi))


def _fit(
    algorithm: type,
    training: Training,
    k: int = 40,
    user_based: bool = True,
    similarity: str = "msd",
    shrinkage: float = 100,
    **damping: float,
) -> Any:
    ratings = training.data.matrix().astype(float)
    subjects = ratings if user_based else ratings.T.tocsr()
    if similarity == "msd":
        key: tuple[Any, ...] = (similarity, user_based)
        matrix = training.shared(key, lambda: surprise_similarity.mean_squared_difference(subjects))
    elif similarity == "pearson_baseline":
        _subtract_biases(subjects, baseline_only(training, **damping).library_model, user_based)
        key = (similarity, user_based, shrinkage, *sorted(damping.items()))
        matrix = training.shared(key, lambda: surprise_similarity.shrunk_correlation(subjects, shrinkage))
    else:
        raise ValueError(f"similarity must be msd or pearson_baseline, not {similarity}")
    options = {"name": similarity, "user_based": user_based, "shrinkage": shrinkage}
    model = algorithm(k=k, sim_options=options, bsl_options=damping, verbose=False)
    model.compute_similarities = lambda: matrix
    model.fit(trainset(training))
    del model.compute_similarities
    return model


def _subtract_biases(subjects: csr_matrix, biases: Any, user_based: bool) -> None:
    own, other = (biases.bu, biases.bi) if user_based else (biases.bi, biases.bu)
    subjects.data -= biases.trainset.global_mean + other[subjects.indices] + np.repeat(own, np.diff(subjects.indptr))


def _subject_means(model: Any, means: np.ndarray) -> Factors:
    return Factors.biases(0, *model.switch(means, np.zeros(model.n_y)))


def _neighbours(
    model: Any, data: Interactions, baseline: Factors, spreads: np.ndarray | None = None, needs_neighbour: bool = False
) -> Fit:
    user_based = model.sim_options["user_based"]
    spreads = np.ones(model.n_x) if spreads is None else spreads
    residuals = data.matrix()
    residuals.data = data.values - baseline.pairs(data.users, data.items)
    residuals.data /= spreads[data.users if user_based else data.items]
    lists = residuals.T.tocsr() if user_based else residuals
    scorer = DenseNeighbours(data.n_items, user_based, model.k, baseline, lists, model.sim, spreads, needs_neighbour)
    return Fit(scorer, model)
