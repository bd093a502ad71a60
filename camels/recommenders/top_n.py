"""Each user's best unseen items, from scores of all items that are computed a block of users at a time."""

import numpy as np

from camels.data.interactions import Interactions
from camels.recommenders.scorer import Scorer
from camels.recommenders.tie_order import TieOrder

BLOCK_SCORES = 2**20
BLOCK_USERS = (32, 1024)  # fewer waste a matrix product's set-up; more outgrow the cache


def top_unseen(
    scorer: Scorer, seen: Interactions, users: np.ndarray, length: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Items, best first and padded with -1, and their scores, padded with NaN.

    Items that cannot be scored come last. Equal scores are in a pseudo-random order that depends only on the seed
    and the user, so a shorter list is the start of a longer one.
    """
    items = np.full((len(users), length), -1, dtype=np.int32)
    scores = np.full((len(users), length), np.nan)
    length = min(length, scorer.n_items)
    if length == 0:
        return items, scores
    ties = TieOrder.draw(scorer.n_items, users, seed)
    step = int(np.clip(BLOCK_SCORES // scorer.n_items, *BLOCK_USERS))
    for start in range(0, len(users), step):
        block = slice(start, start + step)
        rows = scorer.rows(users[block])
        rows = np.ascontiguousarray(rows, dtype=np.result_type(rows, np.float32))
        best = _best(rows, _seen_cells(seen, users[block]), ties.take(block), length)
        items[block, :length], scores[block, :length] = best
    return items, scores


def _seen_cells(seen: Interactions, users: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    counts = seen.user_counts[users]
    row = np.repeat(np.arange(len(users)), counts)
    shift = seen.user_starts[users] - (np.cumsum(counts) - counts)
    return row, seen.items[np.arange(len(row)) + shift[row]]


def _best(
    rows: np.ndarray, seen: tuple[np.ndarray, np.ndarray], ties: TieOrder, length: int
) -> tuple[np.ndarray, np.ndarray]:
    unscored = np.finfo(rows.dtype).min
    rows[seen] = -np.inf
    maxima = _group_maxima(rows, length)
    if not maxima.min() > -np.inf:  # from here on, minus infinity must mean "seen" and nothing else
        np.fmax(rows, unscored, out=rows)
        rows[seen] = -np.inf
        maxima = _group_maxima(rows, length)
    cells = _candidates(rows, maxima, ties, length)
    items, scores = _sort(rows, cells, ties, length)
    return np.where(scores > -np.inf, items, -1), np.where(scores > unscored, scores, np.nan)


def _group_maxima(rows: np.ndarray, length: int) -> np.ndarray:
    """The best score in each of a few disjoint groups of items, in rising order."""
    n_items = rows.shape[1]
    groups = min(n_items, max(256, 4 * length))
    whole = n_items - n_items % groups
    maxima = rows[:, :whole].reshape(len(rows), -1, groups).max(axis=1)
    rest = maxima[:, : n_items - whole]
    np.maximum(rest, rows[:, whole:], out=rest)
    maxima.sort(axis=1)
    return maxima


def _candidates(rows: np.ndarray, maxima: np.ndarray, ties: TieOrder, length: int) -> np.ndarray:
    """Flat positions of a few cells that include each row's best."""
    # That many groups reach the floor, so nothing below it can be listed.
    floor = np.maximum(maxima[:, -length], np.finfo(rows.dtype).min)

    # Sparse models leave most items tied on the floor. Of those, only the first in the user's tie order matter.
    crowded = np.flatnonzero(maxima[:, maxima.shape[1] // 4] == floor)
    first = ties.take(crowded).items_at(np.arange(min(rows.shape[1], length + length // 2 + 8)))
    first += crowded[:, None] * rows.shape[1]
    tied = rows.take(first) == floor[crowded, None]
    enough = (tied.sum(axis=1) >= length) & (floor[crowded] < np.inf)
    floor[crowded[enough]] = np.nextafter(floor[crowded[enough]], np.inf)
    wanted = rows >= floor[:, None]
    wanted.put(first[tied], True)
    return np.flatnonzero(wanted)


def _sort(rows: np.ndarray, cells: np.ndarray, ties: TieOrder, length: int) -> tuple[np.ndarray, np.ndarray]:
    """The best of each row's cells, by score and then by tie order. Missing places score minus infinity."""
    n_rows, n_items = rows.shape
    row_starts = np.arange(n_rows + 1) * n_items
    counts = np.diff(np.searchsorted(cells, row_starts))
    filled = np.arange(max(length, counts.max())) < counts[:, None]
    costs, items = np.full(filled.shape, np.inf, rows.dtype), np.zeros(filled.shape, np.int64)
    costs[filled], items[filled] = -rows.take(cells), cells - np.repeat(row_starts[:-1], counts)

    order = costs.argsort(axis=1) + np.arange(0, costs.size, costs.shape[1])[:, None]
    costs, items = costs.take(order), items.take(order)
    differs = costs[:, 1:] != costs[:, :-1]
    tied = np.flatnonzero((filled[:, 1 : length + 1] & ~differs[:, :length]).any(axis=1))
    if len(tied):
        tied_order = ties.take(tied)
        keys = tied_order.places_of(items[tied])
        keys[:, 1:] += differs[tied].cumsum(axis=1) << 32
        keys.sort(axis=1)
        items[tied, :length] = tied_order.items_at(keys[:, :length] & 0xFFFFFFFF)
    return items[:, :length], -costs[:, :length]
