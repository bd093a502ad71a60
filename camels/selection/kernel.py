"""Our meta-learner: Gaussian process regression with a sparse linear part and a radial one."""

from dataclasses import dataclass

import numpy as np

MOST_CENTRES = 300  # beyond this many data sets, the heaviest stand for the rest, which bounds the model's size
LINEAR, RADIAL, NOISE = 1.4, 8.0, 0.15  # prior variances
REACH = 6.4  # of the radial part, in typical distances along one feature
FOCUSING_ROUNDS = 4


def squared_distances(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The mean over features."""
    total = (left**2).sum(axis=1)[:, None] + (right**2).sum(axis=1) - 2 * left @ right.T
    return total.clip(0) / left.shape[1]


def _radial_basis(inputs: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """A constant, and the nearness to each centre."""
    return np.hstack([np.ones((len(inputs), 1)), np.exp(-np.sqrt(squared_distances(inputs, centres)) / REACH)])


def _sparse_slopes(products: np.ndarray, moments: np.ndarray) -> np.ndarray:
    """Each algorithm follows a few probes, so each round moves its prior variance to the features that it used."""
    width = len(products)
    shares = np.full((moments.shape[1], 1, width), 1 / width)
    for _ in range(1 + FOCUSING_ROUNDS):
        slopes = np.linalg.solve(products + np.eye(width) / (LINEAR * shares), moments.T[:, :, None])[:, :, 0]
        sizes = np.abs(slopes[:, None]) + 1e-9
        shares = sizes / sizes.sum(axis=2, keepdims=True)
    return slopes.T


@dataclass
class KernelRegressor:
    centres: np.ndarray
    coefficients: np.ndarray

    @classmethod
    def fit(cls, inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> "KernelRegressor":
        centres = inputs[np.argsort(-weights, kind="stable")[:MOST_CENTRES]]
        radial, width = _radial_basis(inputs, centres), inputs.shape[1]
        prior = np.diag(np.r_[1e-6, np.full(len(centres), 1e-5)])
        prior[1:, 1:] += _radial_basis(centres, centres)[:, 1:] / RADIAL
        # The radial part explains what it can of inputs and targets alike; the slopes are fitted to what is left.
        both, precision = np.hstack([inputs, targets]), weights / NOISE
        weighted = radial.T * precision
        explained = np.linalg.solve(weighted @ radial + prior, weighted @ both)
        left = (inputs.T * precision) @ (both - radial @ explained)
        slopes = _sparse_slopes(left[:, :width], left[:, width:])
        coefficients = np.vstack([slopes, explained[:, width:] - explained[:, :width] @ slopes])
        return cls(centres, coefficients.astype(np.float32))

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        return np.hstack([inputs, _radial_basis(inputs, self.centres)]) @ self.coefficients
