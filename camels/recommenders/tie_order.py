"""A pseudo-random order of all items for each user, which settles ties."""

from dataclasses import dataclass, replace

import numpy as np

STRIDES = 512


@dataclass(frozen=True)
class TieOrder:
    """Each user walks one shuffled ring of items from their own start with their own stride.

    Unlike a hash of user and item, this gives a user's first few items without looking at all the others.
    """

    ring: np.ndarray
    ring_places: np.ndarray
    starts: np.ndarray  # this and the next two are columns with a row for each user
    strides: np.ndarray
    inverse_strides: np.ndarray

    @classmethod
    def draw(cls, n_items: int, users: np.ndarray, seed: int) -> "TieOrder":
        rng = np.random.default_rng([seed, n_items])
        ring = rng.permutation(n_items)
        strides = rng.integers(1, n_items + 1, STRIDES)
        strides = strides[np.gcd(strides, n_items) == 1]  # only these visit every item
        strides = np.concatenate([strides, -strides])  # so either of any two items is first equally often
        inverses = np.array([pow(stride, -1, n_items) for stride in strides.tolist()])
        draws = rng.random((int(users.max(initial=0)) + 1, 2))[users]
        starts, chosen = np.hsplit((draws * [n_items, len(strides)]).astype(np.int64), 2)
        return cls(ring, np.argsort(ring), starts, strides[chosen], inverses[chosen])

    def take(self, rows: np.ndarray | slice) -> "TieOrder":
        return replace(
            self, starts=self.starts[rows], strides=self.strides[rows], inverse_strides=self.inverse_strides[rows]
        )

    def items_at(self, places: np.ndarray) -> np.ndarray:
        return self.ring[self._wrap(self.starts + self.strides * places)]

    def places_of(self, items: np.ndarray) -> np.ndarray:
        return self._wrap((self.ring_places[items] - self.starts) * self.inverse_strides)

    def _wrap(self, steps: np.ndarray) -> np.ndarray:
        return steps - steps // len(self.ring) * len(self.ring)  # NumPy's // is several times faster than its %
