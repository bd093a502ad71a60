"""Scorers that multiply the interaction matrix by weights between items or between users."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from camels.recommenders.scorer import Scorer

TERMS_AT_ONCE = 2**19


@dataclass(frozen=True)
class SparseProduct(Scorer):
    """`left @ right`: interactions by item weights, or user weights by interactions."""

    left: csr_matrix
    right: csr_matrix

    def rows(self, users: np.ndarray) -> np.ndarray:
        left = self.left[users]
        lengths = self.right.indptr[left.indices + 1] - self.right.indptr[left.indices]
        term_starts = np.concatenate([[0], np.cumsum(lengths)])[left.indptr]
        firsts = np.flatnonzero(np.diff(term_starts[:-1] // TERMS_AT_ONCE, prepend=-1))
        scores = np.empty((len(users), self.right.shape[1]), self.right.dtype)
        # Listing every term and letting `toarray` add them up is several times faster than SciPy's sparse product.
        for first, last in zip(firsts, [*firsts[1:], len(users)], strict=False):
            entries = slice(left.indptr[first], left.indptr[last])
            terms = self.right[left.indices[entries]]
            if (left.data[entries] != 1).any():
                terms.data *= np.repeat(left.data[entries], lengths[entries])
            starts = term_starts[first : last + 1] - term_starts[first]
            block = scores[first:last]
            csr_matrix((terms.data, terms.indices, starts), shape=block.shape).toarray(out=block)
        return scores


@dataclass(frozen=True)
class ItemWeights(Scorer):
    """Interactions by a dense matrix of weights between items."""

    interactions: csr_matrix
    weights: np.ndarray

    def rows(self, users: np.ndarray) -> np.ndarray:
        return self.interactions[users] @ self.weights


@dataclass(frozen=True)
class UserWeights(Scorer):
    """A dense matrix of weights between users by scaled interactions, plus the user's own interactions."""

    interactions: csr_matrix
    weights: np.ndarray
    item_scales: np.ndarray

    def rows(self, users: np.ndarray) -> np.ndarray:
        scores = np.multiply(self.weights[users] @ self.interactions, self.item_scales, order="C")
        own = self.interactions[users].tocoo()
        scores[own.row, own.col] += own.data
        return scores
