"""Our meta-learner: Gaussian process regression with a linear and a radial part."""

from dataclasses import dataclass

import numpy as np

MOST_CENTRES = 300  # beyond this many data sets, the heaviest stand for the rest, which bounds the model's size
LINEAR, RADIAL, NOISE = 0.7, 4.0, 0.08  # prior variances
REACH = 1.6  # of the radial part, in typical distances along one feature


def squared_distances(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The mean over features."""
    total = (left**2).sum(axis=1)[:, None] + (right**2).sum(axis=1) - 2 * left @ right.T
    return total.clip(0) / left.shape[1]


def _basis(inputs: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return np.hstack([np.ones((len(inputs), 1)), inputs, np.exp(-0.5 * squared_distances(inputs, centres) / REACH**2)])


@dataclass
class KernelRegressor:
    centres: np.ndarray
    coefficients: np.ndarray

    @classmethod
    def fit(cls, inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> "KernelRegressor":
        centres = inputs[np.argsort(-weights, kind="stable")[:MOST_CENTRES]]
        basis, width = _basis(inputs, centres), inputs.shape[1]
        prior = np.diag(np.r_[1e-6, np.full(width, width / LINEAR), np.full(len(centres), 1e-5)])
        prior[1 + width :, 1 + width :] += _basis(centres, centres)[:, 1 + width :] / RADIAL
        weighted = basis.T * weights / NOISE
        coefficients = np.linalg.solve(weighted @ basis + prior, weighted @ targets)
        return cls(centres, coefficients.astype(np.float32))

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        return _basis(inputs, self.centres) @ self.coefficients
