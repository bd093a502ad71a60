"""A quick, smooth stand-in for nDCG@10, to grade the ranking probes."""

from collections.abc import Iterable

import numpy as np

from camels.protocol.fold import Fold

GROUPS = 120
_RANKS = np.arange(2 * GROUPS + 1) / 2  # in halves, for ties
GAINS = 1 / np.log2(2 + _RANKS) / (1 + (_RANKS / 10) ** 4)  # a soft cutoff is less noisy than a hard one


class Exam:
    """Some test users of a fold, over its commonest items."""

    def __init__(self, fold: Fold, most_items: int, most_users: int) -> None:
        counts = fold.train.item_counts
        items = np.argsort(-counts, kind="stable")[: min(most_items, np.count_nonzero(counts))]
        self.users = np.flatnonzero(fold.test.user_counts)[:most_users]  # canonical order is a random one
        self.everything = fold.train.matrix()
        self.shape = fold.train.shape
        self.train = self.everything[:, items]
        self.history = self.train[self.users]
        self.popularity = counts[items].astype(np.float32)
        self.activity = np.maximum(1, fold.train.user_counts).astype(np.float32)
        self.gram = (self.train.T @ self.train).toarray(order="C")
        self._seen = self.history.nonzero()
        self._truth = fold.test.matrix()[self.users][:, items].nonzero()
        self._ideal = np.cumsum(GAINS[::2])[np.minimum(fold.test.user_counts[self.users], GROUPS) - 1]

    def grade(self, probes: Iterable[tuple[str, np.ndarray]]) -> dict[str, np.ndarray]:
        return {name: self._gains(scores) for name, scores in probes}

    def _gains(self, scores: np.ndarray) -> np.ndarray:
        """For each user. The items fall into groups, and an item's rank is the number of groups with a better one."""
        scores[self._seen] = -np.inf
        groups = min(GROUPS, scores.shape[1])
        whole = scores.shape[1] - scores.shape[1] % groups
        maxima = scores[:, :whole].reshape(len(scores), -1, groups).max(axis=1)
        rest = maxima[:, : scores.shape[1] - whole]
        np.maximum(rest, scores[:, whole:], out=rest)
        rivals, own = maxima[self._truth[0]], scores[self._truth][:, None]
        half_ranks = 2 * (rivals > own).sum(axis=1) + np.maximum(0, (rivals == own).sum(axis=1) - 1)
        return np.bincount(self._truth[0], GAINS[half_ranks], len(scores)) / self._ideal
