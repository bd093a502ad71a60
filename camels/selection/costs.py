"""Time and memory, as non-negative sums of terms whose growth is known, so that they extrapolate."""

import numpy as np

from camels.data.interactions import Shape
from camels.evaluation.jobs import MEGABYTE
from camels.features.measures import shape_of
from camels.protocol.splits import training_shape
from camels.protocol.tasks import TASKS
from camels.recommenders.algorithm import Algorithm
from camels.recommenders.portfolio import ALGORITHMS
from camels.records.table import COSTS, ScoreTable

NEGLIGIBLE = np.array([0.02, 0.02, 5.0])  # for each of COSTS
# The algorithm's own estimate keeps this share at least: small records may not show its fastest-growing term.
LEAST_OWN_SHARE = np.array([0.15, 0.0, 0.3])


def _terms(name: str, task: str, shape: Shape) -> np.ndarray:
    """Cost x term. The first term is the algorithm's own estimate."""
    entry = ALGORITHMS.find(name) or Algorithm(name, (task,), "")
    scoring = shape.users * shape.items if TASKS[task].base == "ranking" else shape.item_pairs + shape.user_pairs
    own = entry.seconds(shape, entry.settings), scoring, entry.memory(shape, entry.settings) / MEGABYTE
    return np.array([[estimate, 1, shape.rows, shape.users, shape.items] for estimate in own])


def unlearned_costs(algorithms: int) -> np.ndarray:
    """Coefficients that take the algorithms' own estimates as they are."""
    coefficients = np.zeros((algorithms, len(COSTS), 5))
    coefficients[:, :, 0] = 1, 1e-8, 1
    return coefficients


def fit_costs(table: ScoreTable) -> np.ndarray:
    """Algorithm x cost x term."""
    from scipy.optimize import nnls

    shapes = [training_shape(shape_of(table.features_of(row))) for row in range(len(table))]
    coefficients = unlearned_costs(len(table.algorithms))
    for column, name in enumerate(table.algorithms):
        terms = np.array([_terms(name, table.protocol.task, shape) for shape in shapes])
        for cost, measured in enumerate(table.values(cost_name)[:, column] for cost_name in COSTS):
            if not (known := ~np.isnan(measured)).any():
                continue
            design, truth = terms[known, cost], measured[known] + NEGLIGIBLE[cost] / 10
            rest, units = truth - LEAST_OWN_SHARE[cost] * design[:, 0], design.max(axis=0) + 1e-12
            guess = truth
            for _ in range(4):  # reweighting makes this a fit of ratios
                weights = np.sqrt(table.weights[known] / (guess + NEGLIGIBLE[cost]) / (truth + NEGLIGIBLE[cost]))
                fitted = nnls(design / units * weights[:, None], rest * weights)[0] / units
                fitted[0] += LEAST_OWN_SHARE[cost]
                guess = design @ fitted
            coefficients[column, cost] = fitted
    return coefficients


def predict_costs(coefficients: np.ndarray, algorithms: list[str], task: str, shape: Shape) -> np.ndarray:
    """Algorithm x COSTS, for fitting on data of this shape."""
    terms = np.array([_terms(name, task, shape) for name in algorithms])
    return (terms * coefficients).sum(axis=2) + 1e-6
