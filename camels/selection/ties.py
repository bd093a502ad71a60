"""When predicted leaders are too close to call."""

import numpy as np

from camels.selection.regret import FLOOR

TIE = 0.2  # of the typical error of a gap: the leader then wins 55% of the time at most
CLEARLY_CHEAPER = 1.5  # a smaller ratio of fit times is within the error of their prediction


def predicted_ties(scores: np.ndarray, gap_errors: np.ndarray) -> np.ndarray:
    """Which of `scores`, best first, tie with the first."""
    return np.abs(scores - scores[0]) / max(abs(scores[0]), FLOOR) <= TIE * gap_errors
