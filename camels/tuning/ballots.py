"""Several models' answers on one fold, side by side: what a blend of them would say, and what weights can learn."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from camels.models.blend import CORNERS, DEPTH, corner_shares, familiarity, strengths
from camels.protocol.fold import Fold
from camels.protocol.metrics import MAIN_CUTOFF
from camels.protocol.ranking_metrics import Lists
from camels.tuning.attempt import Answers

LEARNING_DEPTH = 20  # the order of items that no member puts this high hardly matters
BLOCK = 2**16


@dataclass(frozen=True)
class Ballots:
    """A cell is a test row for ratings, and for rankings an item that some member lists for a user."""

    fold: Fold
    users: np.ndarray  # of each cell, rising
    items: np.ndarray
    votes: np.ndarray  # cells by members: the departure from the mean rating, or the strength in a list
    targets: np.ndarray
    learnable: np.ndarray
    cold: np.ndarray  # cells that the fallback scores, alike for every member
    ranks: bool

    @classmethod
    def of(cls, fold: Fold, answers: Sequence[Answers]) -> "Ballots":
        return _estimates(fold, answers) if answers[0].items is None else _lists(fold, answers)

    def _shares(self, cells: np.ndarray) -> np.ndarray:
        users, items = familiarity(self.fold.train)
        return np.column_stack(corner_shares(users[self.users[cells]], items[self.items[cells]]))

    def moments(self, chosen: np.ndarray) -> tuple[np.ndarray, int]:
        """Sums of products of each member's vote at each corner, and last of the target; and the number of cells."""
        cells = np.flatnonzero(chosen & self.learnable & ~self.cold)
        shares, size = self._shares(cells), self.votes.shape[1] * CORNERS + 1
        total = np.zeros((size, size))
        for start in range(0, len(cells), BLOCK):
            block = cells[start : start + BLOCK]
            terms = self.votes[block, :, None] * shares[start : start + BLOCK, None, :]
            table = np.column_stack([terms.reshape(len(block), -1), self.targets[block]])
            if self.ranks:  # only differences within a user's list matter
                _, firsts, counts = np.unique(self.users[block], return_index=True, return_counts=True)
                table -= np.repeat(np.add.reduceat(table, firsts) / counts[:, None], counts, axis=0)
            total += table.T @ table
        return total, len(cells)

    def answers(self, weights: Sequence[np.ndarray]) -> Answers:
        """Of a blend. Users take turns among the tables of `weights`, each members by corners."""
        scores = self.votes[:, 0].astype(float)
        for turn, table in enumerate(weights):
            cells = np.flatnonzero((self.users % len(weights) == turn) & ~self.cold)
            scores[cells] = np.einsum("ij,ij->i", self.votes[cells] @ table, self._shares(cells))
        if not self.ranks:
            return Answers((scores + self.fold.train.values.mean(dtype=float)).clip(*self.fold.scale))
        tested = np.flatnonzero(self.fold.test.user_counts)
        row = np.searchsorted(tested, self.users)
        column = np.arange(len(row)) - np.searchsorted(self.users, tested)[row]
        shape = len(tested), max(DEPTH, column.max(initial=0) + 1)
        costs, items = np.full(shape, np.inf, np.float32), np.full(shape, -1, np.int32)
        costs[row, column], items[row, column] = -scores, self.items
        best = costs.argsort(axis=1)[:, :DEPTH]
        return Answers(-np.take_along_axis(costs, best, 1), np.take_along_axis(items, best, 1))


def _estimates(fold: Fold, answers: Sequence[Answers]) -> Ballots:
    train, test = fold.train, fold.test
    mean = train.values.mean(dtype=float)
    votes = np.column_stack([answer.scores for answer in answers]) - mean
    cold = (train.user_counts[test.users] == 0) | (train.item_counts[test.items] == 0)
    return Ballots(fold, test.users, test.items, votes, test.values - mean, ~cold, cold, ranks=False)


def _lists(fold: Fold, answers: Sequence[Answers]) -> Ballots:
    tested = np.flatnonzero(fold.test.user_counts)
    listed = np.hstack([answer.items for answer in answers])  # type: ignore[misc]
    order = listed.argsort(axis=1)
    listed = np.take_along_axis(listed, order, 1)
    new = (np.diff(listed, axis=1, prepend=-1) > 0) & (listed >= 0)
    cell = (np.cumsum(new) - 1).reshape(new.shape)[listed >= 0]
    row, (member, rank) = np.nonzero(new)[0], np.divmod(order[listed >= 0], DEPTH)
    strength = np.hstack([np.nan_to_num(strengths(answer.scores, answer.scores)) for answer in answers])
    votes, learnable = np.zeros((len(row), len(answers)), np.float32), np.zeros(len(row), bool)
    votes[cell, member] = np.take_along_axis(strength, order, 1)[listed >= 0]
    learnable[cell[rank < LEARNING_DEPTH]] = True
    users = tested[row]
    # As in the metrics, a hit is worth less to a user who has many to find.
    targets = Lists(fold, tested, listed).hits[new] / np.sqrt(np.minimum(fold.test.user_counts[users], MAIN_CUTOFF))
    return Ballots(fold, users, listed[new], votes, targets, learnable, fold.train.user_counts[users] == 0, ranks=True)
