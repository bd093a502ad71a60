"""Training rows in the form that Surprise takes."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_matrix
from surprise import Trainset

from camels.data.interactions import Interactions
from camels.recommenders.algorithm import Training

# A power of two, so that scaling up and down again changes no bit of a result.
WHOLE_STEPS = 2**20


def trainset(training: Training) -> Trainset:
    """Surprise's raw and inner ids both equal our positions."""
    return training.shared("surprise trainset", lambda: _build(training.data, training.data.values.astype(float)))


def whole_trainset(data: Interactions) -> Trainset:
    """Ratings times WHOLE_STEPS, for the algorithms that would cut off fractions."""
    return _build(data, np.rint(data.values.astype(float) * WHOLE_STEPS).astype(np.int64))


def _build(data: Interactions, values: np.ndarray) -> Trainset:
    by_user = csr_matrix((values, data.items, data.user_starts), shape=(data.n_users, data.n_items))
    user_ids, item_ids = ({number: number for number in range(size)} for size in by_user.shape)
    scale = values.min().item(), values.max().item()
    lists = _rating_lists(by_user), _rating_lists(by_user.T.tocsr())
    built = Trainset(*lists, data.n_users, data.n_items, len(data), scale, user_ids, item_ids)
    built._global_mean = values.mean()
    return built


def _rating_lists(matrix: csr_matrix) -> dict[int, list[tuple[int, float]]]:
    """Equal (id, rating) entries share one tuple, which saves most of the memory and many cache misses."""
    levels, level = np.unique(matrix.data, return_inverse=True)
    codes, code = np.unique(matrix.indices.astype(np.int64) * len(levels) + level, return_inverse=True)
    distinct = zip((codes // len(levels)).tolist(), levels[codes % len(levels)].tolist(), strict=True)
    entries = np.fromiter(distinct, object, len(codes))[code].tolist()
    return {row: entries[start:end] for row, (start, end) in enumerate(pairwise(matrix.indptr.tolist()))}
