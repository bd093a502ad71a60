"""LensKit's rating predictors. Settings are named as in LensKit."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from lenskit.als import BiasedMFScorer
from lenskit.basic import BiasScorer
from lenskit.diagnostics import DataWarning
from lenskit.funksvd import FunkSVDScorer
from lenskit.knn import ItemKNNScorer, UserKNNScorer
from lenskit.sklearn.svd import BiasedSVDScorer
from scipy.sparse import csr_matrix

from camels.data.interactions import Interactions
from camels.recommenders.adapters.lenskit_data import dataset, options
from camels.recommenders.algorithm import Fit, NotApplicableError, Training
from camels.recommenders.scorer import Factors
from camels.recommenders.scorers.neighbours import SparseNeighbours


def bias(training: Training, **settings: Any) -> Fit:
    model = _train(BiasScorer(**settings), training)
    return Fit(_biases(_learned(model, "model")), model)


def biased_mf(training: Training, **settings: Any) -> Fit:
    # "prefer" keeps a known user's trained embedding; LensKit would otherwise solve for it again at every call.
    return _embeddings(_train(BiasedMFScorer(user_embeddings="prefer", **settings), training))


def funk_svd(training: Training, **settings: Any) -> Fit:
    return _embeddings(_train(FunkSVDScorer(**settings), training))


def biased_svd(training: Training, embedding_size: int = 50, **settings: Any) -> Fit:
    data = training.data
    if data.n_items < 2:
        raise NotApplicableError("a truncated SVD needs at least two items")
    model = BiasedSVDScorer(embedding_size=min(embedding_size, data.n_users, data.n_items), **settings)
    # LensKit passes no seed to scikit-learn, which then draws from NumPy's global generator.
    state = np.random.get_state()  # noqa: NPY002
    np.random.seed(training.seed)  # noqa: NPY002
    try:
        with np.errstate(invalid="ignore", divide="ignore"):  # the share of variance explained, where there is none
            _train(model, training)
    finally:
        np.random.set_state(state)  # noqa: NPY002
    user_factors, item_factors = _learned(model, "user_components"), _learned(model, "factorization").components_.T
    return Fit(_with_factors(_learned(model, "bias"), user_factors, item_factors), model)


def user_user(training: Training, **settings: Any) -> Fit:
    data = training.data
    model = _train(UserKNNScorer(**settings), training)
    means = Factors.biases(0, model.user_means, np.zeros(data.n_items, np.float32))
    return _neighbours(model, data, means, csr_matrix(model.user_vectors), user_based=True)


def item_item(training: Training, **settings: Any) -> Fit:
    data = training.data
    model = _train(ItemKNNScorer(**settings), training)
    means = Factors.biases(0, np.zeros(data.n_users, np.float32), model.item_means)
    return _neighbours(model, data, means, csr_matrix(model.sim_matrix.to_scipy()), user_based=False)


def _train(model: Any, training: Training) -> Any:
    with warnings.catch_warnings(action="ignore", category=DataWarning):  # about constant ratings, which fall back
        model.train(dataset(training), options(training))
    return model


def _learned(model: Any, name: str) -> Any:
    """LensKit 2025 ends some attribute names with an underscore, and 2026 does not."""
    return getattr(model, name if hasattr(model, name) else f"{name}_")


def _biases(biases: Any) -> Factors:
    return Factors.biases(biases.global_bias, biases.user_biases, biases.item_biases)


def _with_factors(biases: Any, user_factors: np.ndarray, item_factors: np.ndarray) -> Factors:
    user_factors, item_factors = np.ascontiguousarray(user_factors), np.ascontiguousarray(item_factors)
    return replace(_biases(biases), user_factors=user_factors, item_factors=item_factors)


def _embeddings(model: Any) -> Fit:
    return Fit(_with_factors(model.bias, model.user_embeddings, model.item_embeddings), model)


def _neighbours(model: Any, data: Interactions, means: Factors, vectors: csr_matrix, user_based: bool) -> Fit:
    residuals = data.matrix()
    residuals.data -= means.pairs(data.users, data.items)
    scorer = SparseNeighbours(
        n_items=data.n_items,
        user_based=user_based,
        k=model.config.max_nbrs,
        baseline=means,
        residuals=residuals.T.tocsr() if user_based else residuals,
        vectors=vectors,
        multiply=user_based,
        min_similarity=model.config.min_sim,
    )
    return Fit(scorer, model)
