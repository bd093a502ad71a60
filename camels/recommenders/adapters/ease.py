"""irspack's EASE and EDLAE, solved in place on whichever of users and items are fewer.

With interactions X, penalties L on a diagonal and P = inv(X'X + L), the weights are I - P / diag(P). The Woodbury
identity gives the same scores from K = inv(X inv(L) X' + I), which has a row for each user instead of each item.
"""

import numpy as np
from irspack.recommenders.edlae import EDLAERecommender
from scipy.linalg import LinAlgError, lapack
from scipy.sparse import csr_matrix

from camels.recommenders.algorithm import Fit, Training
from camels.recommenders.scorers.products import ItemWeights, UserWeights

BLOCK = 128


class LibraryModel(EDLAERecommender):
    """irspack's own model, which computes its items by items weights only if someone asks for them."""

    @property
    def W(self) -> np.ndarray:
        if self._W is None:
            self.learn()
        return self._W


def fit(training: Training, reg: float, dropout_p: float = 0.0) -> Fit:
    data = training.data
    interactions = data.matrix()
    penalties = (reg + dropout_p / (1 - dropout_p) * data.item_counts).astype(np.float32)
    model = LibraryModel(interactions, reg=reg, dropout_p=dropout_p)
    if data.n_users < data.n_items:
        return Fit(_solve_on_users(interactions, penalties), model)
    scorer = _solve_on_items(interactions, penalties)
    model._W = scorer.weights
    return Fit(scorer, model)


def _solve_on_items(interactions: csr_matrix, penalties: np.ndarray) -> ItemWeights:
    weights = _inverse(interactions.T.tocsr(), interactions, penalties)
    weights /= -weights.diagonal()
    np.fill_diagonal(weights, 0)
    return ItemWeights(len(penalties), interactions, weights)


def _solve_on_users(interactions: csr_matrix, penalties: np.ndarray) -> UserWeights:
    weights = _inverse(interactions, interactions.multiply(1 / penalties).T.tocsr(), 1.0)
    explained = np.zeros(len(penalties))  # the diagonal of X'KX
    for start in range(0, len(weights), BLOCK):
        own = interactions[start : start + BLOCK].tocoo()
        items, column = np.unique(own.col, return_inverse=True)
        products = weights[start : start + BLOCK] @ interactions[:, items]
        explained[items] += np.bincount(column, products[own.row, column] * own.data)
    item_scales = 1 / (explained / penalties - 1)
    return UserWeights(len(penalties), interactions, weights, item_scales.astype(np.float32))


def _inverse(left: csr_matrix, right: csr_matrix, diagonal: np.ndarray | float) -> np.ndarray:
    """The inverse of the positive definite `left @ right` plus a diagonal, in the memory of one such matrix."""
    size = left.shape[0]
    matrix = np.empty((size, size), np.float32)
    for start in range(0, size, BLOCK):
        (left[start : start + BLOCK] @ right).toarray(out=matrix[start : start + BLOCK])
    matrix[np.diag_indices(size)] += diagonal
    factor, failed = lapack.spotrf(matrix.T, lower=True, clean=True, overwrite_a=True)
    if failed:
        raise LinAlgError("the penalty is too small for this data")
    matrix = lapack.spotri(factor, lower=True, overwrite_c=True)[0].T
    for start in range(0, size, BLOCK):  # LAPACK fills one triangle
        band = matrix[start : start + BLOCK, start:]
        matrix[start:, start : start + BLOCK] += np.triu(band, 1).T
    return matrix
