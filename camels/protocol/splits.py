"""Seeded folds, the same for every algorithm and every copy of the data."""

import math

import numpy as np

from camels.data.arrays import mix, order_by
from camels.data.interactions import Interactions, Shape
from camels.errors import InputError
from camels.protocol.definition import Protocol
from camels.protocol.fold import Fold

FOLDS = 5
ENOUGH_TEST_ROWS = 50_000


def fold_count(rows: int, protocol: Protocol, asked: int | None = None) -> int:
    """Small sets are noisy, so they get more folds."""
    most = 1 if protocol.split == "temporal" else FOLDS
    if asked is None:
        return min(most, math.ceil(ENOUGH_TEST_ROWS * FOLDS / rows))
    if not 1 <= asked <= most:
        raise InputError("a temporal split has one fold" if most == 1 else f"--folds must be from 1 to {most}")
    return asked


def training_shape(shape: Shape) -> Shape:
    share = 1 - 1 / FOLDS
    return Shape(shape.rows * share, shape.users, shape.items, shape.item_pairs * share**2, shape.user_pairs * share**2)


def deal(data: Interactions, seed: int, hands: int = FOLDS) -> np.ndarray:
    """The fold of each row: each user's rows are shuffled and dealt in turn, so folds differ by one row at most."""
    rows = np.arange(len(data))
    shuffled = order_by(data.users, (mix(rows, seed) >> np.uint64(48)).astype(np.int32))
    folds = np.empty(len(data), np.int8)
    folds[shuffled] = rows % hands
    return folds


def later_rows(data: Interactions) -> np.ndarray:
    """About the last fifth. Rows of one moment stay together, so nothing in training is as late as a test row."""
    assert data.times is not None
    moments, rows = np.unique(data.times, return_counts=True)
    earlier = np.cumsum(rows) / len(data)
    cut = np.abs(earlier[:-1] - (1 - 1 / FOLDS)).argmin() if len(moments) > 1 else 0
    if not 0.5 <= earlier[cut] <= 0.99:
        raise InputError(
            f"--split temporal needs a past and a future, and {rows.max() / len(data):.0%} of rows share one time"
        )
    later: np.ndarray = data.times > moments[cut]
    return later


def make_fold(data: Interactions, protocol: Protocol, fold: int) -> Fold:
    """`data` must be in canonical order."""
    tested = deal(data, protocol.seed) == fold if protocol.split == "random" else later_rows(data)
    return Fold(data.take(~tested), data.take(tested), data.scale)
