"""Ranking algorithms that irspack fits."""

from typing import Any

import irspack
import numpy as np
from irspack.recommenders.knn import CosineSimilarityComputer, remove_diagonal
from scipy.sparse import csr_matrix

from camels.recommenders.adapters.rank import usable_rank
from camels.recommenders.algorithm import Fit, NotApplicableError, Training
from camels.recommenders.scorer import Factors
from camels.recommenders.scorers.products import SparseProduct


def top_pop(training: Training) -> Fit:
    model = irspack.TopPopRecommender(training.data.matrix()).learn()
    counts = model.score.ravel().astype(np.float32)
    return Fit(Factors.biases(0, np.zeros(model.n_users, np.float32), counts), model)


def item_knn(training: Training, **settings: Any) -> Fit:
    """An `alpha` of 0.5 is the ordinary cosine."""
    return _item_weights(irspack.AsymmetricCosineKNNRecommender, training, **settings)


def jaccard_knn(training: Training, **settings: Any) -> Fit:
    return _item_weights(irspack.JaccardKNNRecommender, training, **settings)


def random_walk(training: Training, alpha: float, top_k: int, beta: float = 0.0) -> Fit:
    """RP3beta, which is P3alpha when `beta` is 0.

    As published, each item keeps its `top_k` likeliest destinations. irspack's class keeps each item's likeliest
    origins, which leaves popular items reachable only from rare ones, and its `alpha` has no effect on binary data.
    So its neighbour search is given the two steps of the walk directly.
    """
    data = training.data
    interactions, to_users, to_items = data.matrix(), data.matrix().astype(float), data.matrix().astype(float)
    to_users.data = data.item_counts[data.items] ** -float(alpha)
    to_items.data = data.user_counts[data.users] ** -float(alpha) * data.item_counts[data.items] ** -float(beta)
    search = CosineSimilarityComputer(to_items.T, 0.0, False, 1)  # no shrinkage or normalising, one thread
    model = irspack.RP3betaRecommender(interactions, alpha=alpha, beta=beta, top_k=top_k, n_threads=1)
    model._W = remove_diagonal(search.compute_similarity(to_users.T, top_k))
    return Fit(SparseProduct(model.n_items, interactions, _compact(model.W)), model)


def slim(training: Training, l1: float, l2: float, **settings: Any) -> Fit:
    """irspack multiplies its penalties by the number of users; plain ones carry over better between data sets."""
    alpha = (l1 + l2) / training.data.n_users
    return _item_weights(irspack.SLIMRecommender, training, alpha=alpha, l1_ratio=l1 / (l1 + l2), **settings)


def user_knn(training: Training, **settings: Any) -> Fit:
    interactions = training.data.matrix()
    model = irspack.AsymmetricCosineUserKNNRecommender(interactions, n_threads=1, **settings).learn()
    return Fit(SparseProduct(model.n_items, _compact(model.U), interactions), model)


def ials(training: Training, n_components: int, **settings: Any) -> Fit:
    rank = usable_rank(training.data, n_components)
    model = irspack.IALSRecommender(training.data.matrix(), rank, random_seed=training.seed, n_threads=1, **settings)
    model.start_learning()
    for _ in range(model.train_epochs):  # `learn` would print a progress bar
        model.run_epoch()
    return _factors(model)


def pure_svd(training: Training, n_components: int) -> Fit:
    if training.data.n_items < 2:
        raise NotApplicableError("a truncated SVD needs two items")
    rank = usable_rank(training.data, n_components)
    model = irspack.TruncatedSVDRecommender(training.data.matrix(), rank, random_seed=training.seed)
    with np.errstate(invalid="ignore", divide="ignore"):  # its explained variance ratio, when all users are alike
        return _factors(model.learn())


def _item_weights(recommender: type, training: Training, **settings: Any) -> Fit:
    interactions = training.data.matrix()
    model = recommender(interactions, n_threads=1, **settings).learn()
    return Fit(SparseProduct(model.n_items, interactions, _compact(model.W)), model)


def _compact(weights: Any) -> csr_matrix:
    weights = csr_matrix(weights, dtype=np.float32, copy=True)
    weights.eliminate_zeros()
    return weights


def _factors(model: Any) -> Fit:
    sides = model.get_user_embedding(), model.get_item_embedding()
    return Fit(Factors.unbiased(*(np.array(side, np.float32, order="C") for side in sides)), model)
