"""The fitted state of any algorithm, as plain arrays."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Scorer:
    """Subclasses are frozen dataclasses of arrays, sparse matrices, JSON scalars and other scorers, so that a model
    saves without pickle. Each overrides `pairs`, `rows` or both. NaN means "cannot be scored" and gets the fallback.
    """

    n_items: int

    def pairs(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """One score for each (user, item)."""
        distinct, row = np.unique(users, return_inverse=True)
        order = np.argsort(row, kind="stable")
        step = max(1, 2**22 // self.n_items)
        starts = range(0, len(distinct), step)
        scores = np.empty(len(users))
        for start, chosen in zip(starts, np.split(order, np.searchsorted(row[order], starts[1:])), strict=False):
            scores[chosen] = self.rows(distinct[start : start + step])[row[chosen] - start, items[chosen]]
        return scores

    def rows(self, users: np.ndarray) -> np.ndarray:
        """Scores of all items for a block of users, as a new array that the caller may change."""
        every_item = np.tile(np.arange(self.n_items), len(users))
        return self.pairs(np.repeat(users, self.n_items), every_item).reshape(len(users), self.n_items)


@dataclass(frozen=True)
class Factors(Scorer):
    """Biases plus a dot product. With no factors it is a bias model; with item biases alone, popularity."""

    offset: float
    user_biases: np.ndarray
    item_biases: np.ndarray
    user_factors: np.ndarray
    item_factors: np.ndarray

    @classmethod
    def unbiased(cls, user_factors: np.ndarray, item_factors: np.ndarray) -> "Factors":
        user_biases, item_biases = (np.zeros(len(side), side.dtype) for side in (user_factors, item_factors))
        return cls(len(item_factors), 0.0, user_biases, item_biases, user_factors, item_factors)

    @classmethod
    def biases(cls, offset: float, user_biases: np.ndarray, item_biases: np.ndarray) -> "Factors":
        user_factors, item_factors = (np.zeros((len(side), 0), side.dtype) for side in (user_biases, item_biases))
        return cls(len(item_biases), float(offset), user_biases, item_biases, user_factors, item_factors)

    def pairs(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        scores = self.offset + self.user_biases[users].astype(float) + self.item_biases[items]
        step = max(1, 2**17 // max(1, self.item_factors.shape[1]))
        for start in range(0, len(users), step):
            block = slice(start, start + step)
            scores[block] += np.einsum("ij,ij->i", self.user_factors[users[block]], self.item_factors[items[block]])
        return scores

    def rows(self, users: np.ndarray) -> np.ndarray:
        scores = self.user_factors[users] @ self.item_factors.T
        if self.offset or self.user_biases.any():
            scores += (self.offset + self.user_biases[users])[:, None]
        if self.item_biases.any():
            scores += self.item_biases
        return scores
