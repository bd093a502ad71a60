"""How much worse than the best an algorithm is."""

import numpy as np

FLOOR = 1e-3  # under the best score, which can be 0


def best_of(scores: np.ndarray, higher_is_better: bool) -> np.ndarray:
    """Along the last axis, ignoring NaN."""
    best: np.ndarray = (np.fmax if higher_is_better else np.fmin).reduce(scores, axis=-1, keepdims=True)
    return best


def regrets(scores: np.ndarray, higher_is_better: bool) -> np.ndarray:
    """`score / best - 1` for errors and `1 - score / best` otherwise, along the last axis. NaN stays NaN."""
    best = best_of(scores, higher_is_better)
    return np.abs(scores - best) / np.maximum(np.abs(best), FLOOR)


def failures_as_worst(regret: np.ndarray) -> np.ndarray:
    """A pick that did not run counts as the worst that did."""
    return np.where(np.isnan(regret), best_of(regret, True), regret)
