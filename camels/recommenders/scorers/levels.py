"""Scorers that know the levels of the rating scale."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from camels.recommenders.scorer import Scorer


@dataclass(frozen=True)
class Snapped(Scorer):
    """Another scorer's estimates, moved to the nearest level."""

    estimates: Scorer
    levels: np.ndarray  # ascending

    def pairs(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self._snap(self.estimates.pairs(users, items))

    def rows(self, users: np.ndarray) -> np.ndarray:
        return self._snap(self.estimates.rows(users))

    def _snap(self, scores: np.ndarray) -> np.ndarray:
        nearest = self.levels[np.searchsorted((self.levels[:-1] + self.levels[1:]) / 2, scores)]
        return np.where(np.isnan(scores), np.nan, nearest)


@dataclass(frozen=True)
class Ordinal(Scorer):
    """Posterior samples of an ordered probit model, read out as the median or the mean level."""

    user_biases: np.ndarray  # users by samples, the global bias included
    item_biases: np.ndarray
    user_factors: np.ndarray  # users by samples by rank
    item_factors: np.ndarray
    cutpoints: np.ndarray  # one row of samples for each gap between levels
    levels: np.ndarray
    median: bool

    def pairs(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        scores = np.empty(len(users))
        step = max(1, 2**17 // self.item_factors[0].size)
        for start in range(0, len(users), step):
            block = slice(start, start + step)
            above = self._chances_above(users[block], items[block])
            if self.median:
                scores[block] = self.levels[(above > 0.5).sum(axis=1)]
            else:
                scores[block] = self.levels[0] + above @ np.diff(self.levels)
        return scores

    def _chances_above(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        latent = np.einsum("psr,psr->ps", self.user_factors[users], self.item_factors[items])
        latent += self.user_biases[users] + self.item_biases[items]
        return ndtr(latent[:, None, :] - self.cutpoints).mean(axis=2)
