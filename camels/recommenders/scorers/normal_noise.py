"""Random ratings from a normal distribution."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from camels.recommenders.scorer import Scorer


@dataclass(frozen=True)
class NormalNoise(Scorer):
    """A pair's draw comes from its user's and item's random keys, so it is the same in any batch."""

    mean: float
    deviation: float
    user_keys: np.ndarray  # odd uint64, whose wrapped products are uniform
    item_keys: np.ndarray

    def pairs(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        top_bits = (self.user_keys[users] * self.item_keys[items]) >> np.uint64(32)
        return self.mean + self.deviation * ndtri((top_bits + 0.5) / 2**32)
