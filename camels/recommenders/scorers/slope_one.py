"""Slope One: a user's mean, moved by how the item compares with those that the user rated."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from camels.recommenders.scorer import Scorer
from camels.recommenders.scorers.rating_lists import list_blocks


@dataclass(frozen=True)
class SlopeOne(Scorer):
    user_means: np.ndarray
    ratings: csr_matrix
    deviations: np.ndarray  # items by items; 0 where nobody rated both
    comparable: np.ndarray  # whether anybody rated both

    def pairs(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        scores = self.user_means[users]
        deviations, comparable = self.deviations.ravel(), self.comparable.ravel()
        for chosen, cells, _ in list_blocks(self.ratings, users, items, self.n_items):
            scores[chosen] += deviations.take(cells).sum(axis=1) / np.maximum(1, comparable.take(cells).sum(axis=1))
        return scores
