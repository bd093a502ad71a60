"""When leaders are too close to call."""

import numpy as np

from camels.selection.regret import FLOOR

TIE = 0.1  # of the typical error of a gap: the leader then wins 53% of the time at most
CLEARLY_CHEAPER = 1.5  # a smaller ratio of fit times is within the error of their prediction


def predicted_ties(scores: np.ndarray, gap_errors: np.ndarray) -> np.ndarray:
    """Which of `scores`, best first, tie with the first."""
    return np.abs(scores - scores[0]) / max(abs(scores[0]), FLOOR) <= TIE * gap_errors


def measured_ties(scores: np.ndarray, interval: float) -> np.ndarray:
    """A fold moves all algorithms together, so a gap is far surer than the `interval` of either score."""
    return np.abs(scores - scores[0]) <= 0.1 * interval


def preferred(seconds: np.ndarray, tied: np.ndarray) -> int:
    """The place of the cheapest that ties with the first, if it is clearly cheaper."""
    cheapest = int(np.where(tied, seconds, np.inf).argmin())
    return cheapest if seconds[cheapest] * CLEARLY_CHEAPER <= seconds[0] else 0
