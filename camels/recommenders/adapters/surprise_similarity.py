"""Surprise's similarity matrices, in one n x n array instead of three to five, and without visiting empty cells.

Terms are added in Surprise's order, so rounding, and with it every tie between neighbours, is the same.
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_matrix

BLOCK_PAIRS = 2**16
BLOCK_CELLS = 2**20


def mean_squared_difference(ratings: csr_matrix) -> np.ndarray:
    def terms(own: np.ndarray, other: np.ndarray) -> list[np.ndarray]:
        other -= own
        return [np.square(other, out=other)]

    return _compare_rows(ratings, terms, 1, lambda count, squares: 1 / (squares / count + 1))


def shrunk_correlation(residuals: csr_matrix, shrinkage: float) -> np.ndarray:
    def terms(own: np.ndarray, other: np.ndarray) -> list[np.ndarray]:
        return [own * other, own * own, other * other]

    def similarity(count: np.ndarray, products: np.ndarray, own: np.ndarray, other: np.ndarray) -> np.ndarray:
        return products / np.sqrt(own * other) * ((count - 1) / (count - 1 + shrinkage))

    return _compare_rows(residuals, terms, 3, similarity)


def _compare_rows(
    matrix: csr_matrix,
    terms: Callable[[np.ndarray, np.ndarray], list[np.ndarray]],
    n_terms: int,
    similarity: Callable[..., np.ndarray],
) -> np.ndarray:
    """For every two rows, sum `terms` over their common columns; `similarity` gets their number and the sums."""
    size = matrix.shape[0]
    columns = matrix.T.tocsr()
    column_lengths = np.diff(columns.indptr)
    pairs_before = np.concatenate([[0], np.cumsum(column_lengths[matrix.indices], dtype=np.int64)])[matrix.indptr]
    most_rows = max(1, BLOCK_CELLS // size)
    sums = np.zeros((1 + n_terms, most_rows * size))
    similarities = np.zeros((size, size))
    start = 0
    while start < size:
        stop = min(size, start + most_rows, int(np.searchsorted(pairs_before, pairs_before[start] + BLOCK_PAIRS)))
        entries = slice(matrix.indptr[start], matrix.indptr[stop])
        others = columns[matrix.indices[entries]]
        cells = np.repeat(np.arange(stop - start) * size, np.diff(pairs_before[start : stop + 1]))
        cells += others.indices
        own = np.repeat(matrix.data[entries], np.diff(others.indptr))
        np.add.at(sums[0], cells, 1.0)
        for total, term in zip(sums[1:], terms(own, others.data), strict=True):
            np.add.at(total, cells, term)
        block = similarities[start:stop].ravel()
        touched = cells if 3 * len(cells) < len(block) else slice(len(block))
        with np.errstate(invalid="ignore", divide="ignore"):
            values = similarity(*(total[touched] for total in sums))
        block[touched] = np.where(np.isfinite(values), values, 0)
        for total in sums:
            total[touched] = 0
        start = stop
    np.fill_diagonal(similarities, 1)
    return similarities
