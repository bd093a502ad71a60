"""One train and test pair, and what a task may ask of a fitted model."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from camels.data.interactions import Interactions


@dataclass(frozen=True)
class Fold:
    """Both parts number users and items alike, so either may have ids without rows."""

    train: Interactions
    test: Interactions
    scale: tuple[float, float]  # of the whole data set


class Predictor(Protocol):
    def estimate(self, users: np.ndarray, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A finite score for each pair, in the data's scale, and a mask of those that the fallback gave."""

    def top(self, users: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
        """Each user's best unseen items, best first and padded with -1, and their scores."""
