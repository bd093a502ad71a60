"""Ratings predicted from the k most similar users who rated the item, or items that the user rated."""

import heapq
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from camels.recommenders.scorer import Factors, Scorer
from camels.recommenders.scorers.rating_lists import list_blocks

TABLE_CELLS = 2**24


@dataclass(frozen=True)
class Neighbours(Scorer):
    """A baseline plus the weighted mean of the neighbours' residuals.

    The subject of a pair is the side that has neighbours; the other side owns the list of candidates.
    """

    user_based: bool
    k: int
    baseline: Factors
    residuals: csr_matrix  # owners by subjects; a stored zero is a rating

    def pairs(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        subjects, owners = (users, items) if self.user_based else (items, users)
        return self.baseline.pairs(users, items) + self._offsets(subjects, owners)

    def _offsets(self, subjects: np.ndarray, owners: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _weighted_means(self, table: np.ndarray, rows: np.ndarray, owners: np.ndarray) -> np.ndarray:
        """NaN for a pair without a neighbour. `table` holds similarities, and each pair reads one of its rows."""
        means, flat = np.empty(len(rows)), table.ravel()
        for chosen, cells, residuals in list_blocks(self.residuals, owners, rows, table.shape[1]):
            weights = flat.take(cells)
            if weights.shape[1] > self.k:
                weights *= self._nearest(weights)
            np.maximum(weights, 0, out=weights)
            with np.errstate(invalid="ignore"):
                means[chosen] = np.einsum("ij,ij->i", weights, residuals) / weights.sum(axis=1)
        return means

    def _nearest(self, weights: np.ndarray) -> np.ndarray:
        last = np.partition(weights, -self.k, axis=1)[:, -self.k, None]
        nearest = weights >= last
        tied = np.flatnonzero((nearest.sum(axis=1) > self.k) & (last[:, 0] > 0))
        if len(tied):
            nearest[tied] = self._break_ties(weights[tied], last[tied])
        return nearest

    def _break_ties(self, weights: np.ndarray, last: np.ndarray) -> np.ndarray:
        """Which k to keep where several share the last place. Each library has its own way."""
        raise NotImplementedError


@dataclass(frozen=True)
class DenseNeighbours(Neighbours):
    """Surprise's kNN family."""

    similarities: np.ndarray
    spreads: np.ndarray  # what each subject's residuals were divided by
    needs_neighbour: bool  # otherwise the baseline alone is the score

    def _offsets(self, subjects: np.ndarray, owners: np.ndarray) -> np.ndarray:
        offsets = self._weighted_means(self.similarities, subjects, owners) * self.spreads[subjects]
        return offsets if self.needs_neighbour else np.nan_to_num(offsets)

    def _break_ties(self, weights: np.ndarray, last: np.ndarray) -> np.ndarray:
        kept = weights > last
        places_left = self.k - kept.sum(axis=1)
        rows, columns = np.divmod(np.flatnonzero(weights == last), weights.shape[1])
        earliest = np.arange(len(rows)) - np.searchsorted(rows, np.arange(len(weights)))[rows] < places_left[rows]
        kept[rows[earliest], columns[earliest]] = True
        return kept


class _Candidate(float):
    """Compares by similarity alone, as the entries of LensKit's heap do."""

    __slots__ = ("column",)
    column: int


@dataclass(frozen=True)
class SparseNeighbours(Neighbours):
    """LensKit's kNN. Similarities are `vectors` themselves, or their products with one another if `multiply`."""

    vectors: csr_matrix
    multiply: bool
    min_similarity: float

    def _offsets(self, subjects: np.ndarray, owners: np.ndarray) -> np.ndarray:
        width = self.residuals.shape[1]
        distinct, row = np.unique(subjects, return_inverse=True)
        step = max(1, TABLE_CELLS // width)
        table = np.zeros((min(step, len(distinct)), width), np.float32)
        transposed = self.vectors.T.tocsr() if self.multiply else None
        offsets = np.empty(len(subjects))
        for start in range(0, len(distinct), step):
            block = distinct[start : start + step]
            similar = self.vectors[block] @ transposed if self.multiply else self.vectors[block]
            cells = np.repeat(np.arange(len(block)) * width, np.diff(similar.indptr)) + similar.indices
            table.ravel()[cells] = similar.data * (similar.data >= self.min_similarity)
            table[np.arange(len(block)), block] = 0
            chosen = np.flatnonzero(row // step == start // step)
            offsets[chosen] = self._weighted_means(table, row[chosen] - start, owners[chosen])
            table.ravel()[cells] = 0
        return offsets

    def _break_ties(self, weights: np.ndarray, last: np.ndarray) -> np.ndarray:
        kept = np.zeros(weights.shape, bool)
        for row, similarities in enumerate(weights):
            kept[row, self._heap_survivors(similarities)] = True
        return kept

    def _heap_survivors(self, similarities: np.ndarray) -> list[int]:
        """Which of equal neighbours leaves a bounded heap depends on the order of pushes, so repeat LensKit's."""
        columns = np.flatnonzero(similarities)
        columns[: self.k] = columns[: self.k][::-1]
        heap: list[_Candidate] = []
        for column, similarity in zip(columns.tolist(), similarities[columns].tolist(), strict=True):
            if len(heap) < self.k or similarity > heap[0]:
                candidate = _Candidate(similarity)
                candidate.column = column
                heapq.heappush(heap, candidate)
                if len(heap) > self.k:
                    heapq.heappop(heap)
        return [candidate.column for candidate in heap]
