"""Prepared interactions: one row per user and item, with ids as positions."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from camels.data.arrays import counts

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


class Shape(NamedTuple):
    """The sizes that decide what an algorithm costs."""

    rows: float
    users: float
    items: float
    item_pairs: float  # sum over users of their rows squared: the work of an item-item product
    user_pairs: float  # the same over items


@dataclass(frozen=True)
class Interactions:
    """Rows sorted by user, then item. For ranking, every value is 1."""

    users: np.ndarray  # int32
    items: np.ndarray  # int32
    values: np.ndarray  # float32
    n_users: int
    n_items: int
    times: np.ndarray | None = None  # float64 Unix seconds

    def __len__(self) -> int:
        return len(self.users)

    @cached_property
    def user_starts(self) -> np.ndarray:
        """Where each user's rows begin, and last where they all end."""
        return np.searchsorted(self.users, np.arange(self.n_users + 1, dtype=self.users.dtype))

    @cached_property
    def user_counts(self) -> np.ndarray:
        return np.diff(self.user_starts)

    @cached_property
    def item_counts(self) -> np.ndarray:
        return counts(self.items, self.n_items)

    @cached_property
    def scale(self) -> tuple[float, float]:
        return float(self.values.min()), float(self.values.max())

    @property
    def shape(self) -> Shape:
        per_user, per_item = self.user_counts.astype(float), self.item_counts.astype(float)
        return Shape(len(self), self.n_users, self.n_items, float(per_user @ per_user), float(per_item @ per_item))

    def matrix(self) -> "csr_matrix":
        """Users by items, as a copy that a library may change."""
        from scipy.sparse import csr_matrix

        return csr_matrix((self.values, self.items, self.user_starts), shape=(self.n_users, self.n_items), copy=True)

    def take(self, rows: np.ndarray) -> "Interactions":
        """Some rows, by mask or position, with users and items numbered as before."""
        times = None if self.times is None else self.times[rows]
        return replace(self, users=self.users[rows], items=self.items[rows], values=self.values[rows], times=times)

    def compact(self) -> tuple["Interactions", np.ndarray, np.ndarray]:
        """Renumber without the users and items that have no rows; also return the old numbers of those kept."""
        kept_users, kept_items = np.flatnonzero(self.user_counts), np.flatnonzero(self.item_counts)
        users, items = self.users, self.items
        if len(kept_users) < self.n_users:
            users = np.repeat(np.arange(len(kept_users), dtype=np.int32), self.user_counts[kept_users])
        if len(kept_items) < self.n_items:
            items = positions(kept_items, self.n_items)[items]
        renumbered = replace(self, users=users, items=items, n_users=len(kept_users), n_items=len(kept_items))
        return renumbered, kept_users, kept_items


def positions(members: np.ndarray, size: int) -> np.ndarray:
    """For each number below `size`, its place in `members`, or -1."""
    places = np.full(size, -1, dtype=np.int32)
    places[members] = np.arange(len(members), dtype=np.int32)
    return places
