"""Data sets from one source are alike, so they are left out together and weigh as one."""

import hashlib
from collections.abc import Sequence

import numpy as np


def is_sealed(family: str) -> bool:
    """About a quarter of all families. Nobody looks at them while choosing portfolios, probes or learners."""
    return hashlib.sha256(family.encode()).digest()[2] % 4 == 0


def family_means(values: np.ndarray, families: Sequence[str] | np.ndarray) -> np.ndarray:
    """The mean of each family's values, in the order of their names."""
    _, member_of, sizes = np.unique(families, return_inverse=True, return_counts=True)
    return np.bincount(member_of, values) / sizes
