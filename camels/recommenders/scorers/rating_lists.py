"""Walk the rating lists of many pairs at once."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.sparse import csr_matrix

BLOCK_CELLS = 2**16  # small enough to stay in the processor's cache


def list_blocks(
    lists: csr_matrix, owners: np.ndarray, subjects: np.ndarray, table_width: int
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Pairs whose owners have equally long lists, as rectangles that need no padding.

    Yields which pairs, their flat cells (subject, list member) in a table, and the members' values.
    """
    lengths = np.diff(lists.indptr)[owners]
    order = np.lexsort((subjects, lengths))
    for group in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1) if len(order) else ():
        length = int(lengths[group[0]])
        members, values = sliding_window_view(lists.indices, length), sliding_window_view(lists.data, length)
        step = max(1, BLOCK_CELLS // max(1, length))
        for start in range(0, len(group), step):
            chosen = group[start : start + step]
            starts = lists.indptr[owners[chosen]]
            yield chosen, members[starts] + subjects[chosen, None].astype(np.intp) * table_width, values[starts]
