"""How well a model's top-N lists find held-out interactions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from camels.protocol.fold import Fold, Predictor

CUTOFFS = (1, 5, 10, 20, 50)


@dataclass(frozen=True)
class Lists:
    """A list for each user who has test rows. A hit is a listed item that is among those rows."""

    fold: Fold
    users: np.ndarray
    items: np.ndarray  # users by ranks, best first, padded with -1

    @cached_property
    def hits(self) -> np.ndarray:
        """Whether each entry of `items` is a hit."""
        test = self.fold.test
        stride = np.int64(test.n_items + 1)  # leaves a gap between users for the padding to fall into
        wanted, listed = test.users * stride + test.items, self.users[:, None] * stride + self.items
        return wanted.take(np.searchsorted(wanted, listed), mode="clip") == listed

    @cached_property
    def relevant(self) -> np.ndarray:
        """Each user's number of test items."""
        return self.fold.test.user_counts[self.users]

    @cached_property
    def fallback_share(self) -> float:
        """The share of test rows whose user or item has no training row."""
        train, test = self.fold.train, self.fold.test
        return float(np.mean((train.user_counts[test.users] == 0) | (train.item_counts[test.items] == 0)))

    def exposure(self, k: int) -> np.ndarray:
        """For each item, the number of lists that have it in their first `k` places."""
        return np.bincount(self.items[:, :k].ravel() + 1, minlength=self.fold.test.n_items + 1)[1:]

    def ndcg(self, k: int) -> float:
        discounts = 1 / np.log2(np.arange(2, k + 2))
        best = np.cumsum(discounts)[np.minimum(self.relevant, k) - 1]
        row, rank, _ = self._hits_within(k)
        return self._per_user(discounts[rank - 1] / best[row])

    def precision(self, k: int) -> float:
        row, _, _ = self._hits_within(k)
        return len(row) / k / len(self.users)

    def recall(self, k: int) -> float:
        row, _, _ = self._hits_within(k)
        return self._per_user(1 / self.relevant[row])

    def f1(self, k: int) -> float:
        row, _, _ = self._hits_within(k)
        return self._per_user(2 / (k + self.relevant[row]))

    def average_precision(self, k: int) -> float:
        row, rank, nth = self._hits_within(k)
        return self._per_user(nth / rank / np.minimum(self.relevant[row], k))

    def reciprocal_rank(self, k: int) -> float:
        _, rank, nth = self._hits_within(k)
        return self._per_user(1 / rank[nth == 1])

    def hit_rate(self, k: int) -> float:
        _, _, nth = self._hits_within(k)
        return self._per_user(nth == 1)

    def coverage(self, k: int) -> float:
        return float(np.mean(self.exposure(k) > 0))

    def hit_coverage(self, k: int) -> float:
        row, rank, _ = self._hits_within(k)
        return len(np.unique(self.items[row, rank - 1])) / self.fold.test.n_items

    def novelty(self, k: int) -> float | None:
        train, exposure = self.fold.train, self.exposure(k)
        bits = np.log2(train.n_users / np.maximum(train.item_counts, 1))
        return float(np.average(bits, weights=exposure)) if exposure.any() else None

    def gini(self, k: int) -> float | None:
        exposure = np.sort(self.exposure(k))
        n = len(exposure)
        return float(np.average(np.arange(1 - n, n, 2), weights=exposure) / n) if exposure.any() else None

    @cached_property
    def _all_hits(self) -> np.ndarray:
        row, column = np.nonzero(self.hits)
        return np.stack([row, column + 1, np.arange(1, len(row) + 1) - np.searchsorted(row, row)])

    def _hits_within(self, k: int) -> np.ndarray:
        """For each hit down to rank `k`: its row, its rank, and which of that row's hits it is, both from 1."""
        return self._all_hits[:, self._all_hits[1] <= k]

    def _per_user(self, gains: np.ndarray) -> float:
        return float(gains.sum() / len(self.users))


def judge(model: Predictor, fold: Fold) -> Lists:
    """List the best unseen items for every user who has test rows."""
    users = np.flatnonzero(fold.test.user_counts)
    items, _ = model.top(users, max(CUTOFFS))
    return Lists(fold, users, items)
