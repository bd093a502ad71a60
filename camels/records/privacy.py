"""Rounding that keeps the exact sizes of private data out of a record.

Rounding the sizes is not enough: a hit rate is a whole number of users over all users, so precise ones show that
denominator. Scores are therefore put on a grid that is coarser than one user and depends only on the rounded sizes.
"""

import math
import re
from collections.abc import Mapping

from camels.evaluation.limits import Result
from camels.protocol.splits import FOLDS
from camels.rounding import significant

SIZE_DIGITS, SCORE_DIGITS = 2, 4
SIZES = re.compile(r"rows|users|items|density|.*_pairs|.*_rows_.*|.*_share|.*_hits|rating_levels")
SCALE = ("rating_min", "rating_max")
QUOTIENTS = {"density": ("users", "items"), "user_rows_mean": ("users",), "item_rows_mean": ("items",)}


def blur_features(features: Mapping[str, float]) -> dict[str, float]:
    if not features:
        return {}
    # A share of 500 rows, given to three digits, would name the 500.
    digits = min(SCORE_DIGITS, max(SIZE_DIGITS, int(math.log10(features["rows"]))))
    blurred = {
        name: value
        if name in SCALE
        else _round(value, SIZE_DIGITS if SIZES.fullmatch(name) or isinstance(value, int) else digits)
        for name, value in features.items()
    }
    for name in QUOTIENTS.keys() & features.keys():  # from the rounded sizes, so that they say nothing more
        quotient = blurred["rows"] / math.prod(blurred[size] for size in QUOTIENTS[name])
        blurred[name] = significant(min(quotient, 1) if name == "density" else quotient, SIZE_DIGITS)
    return blurred


def blur_result(result: Result, blurred_features: Mapping[str, float]) -> Result:
    def blur(metric: str, score: float, folds: int) -> float:
        if step := grid_step(metric, blurred_features) / folds:
            snapped = round(score / step) * step
            score = min(snapped, 1) if score <= 1 and metric not in ("rmse", "mae") else snapped
        return significant(score, SCORE_DIGITS)

    blurred = result | {
        "scores": {name: blur(name, score, result["folds"]) for name, score in result["scores"].items()}
    }
    if "fold_scores" in result:
        folds = result["fold_scores"].items()
        blurred["fold_scores"] = {name: [blur(name, score, 1) for score in scores] for name, scores in folds}
    if "memory_mb" in result:  # after a memout it is a formula of the sizes
        blurred["memory_mb"] = _round(result["memory_mb"], SIZE_DIGITS)
    return blurred


def grid_step(metric: str, features: Mapping[str, float]) -> float:
    """For the score of one fold: twice what one user, item or test row can add."""
    name, at, cutoff = metric.partition("@")
    if not at:
        star = (features.get("rating_max", 5) - features.get("rating_min", 1)) / 4
        return 2 * FOLDS / features["rows"] * {"rmse": star, "mae": star, "nrmse": 0.25, "nmae": 0.25}.get(name, 1)
    if name in ("coverage", "hit-coverage", "gini"):
        return 2 / features["items"]
    k = max(1, int(cutoff)) if cutoff.isdecimal() else 1
    if name in ("ndcg", "map", "mrr"):  # a hit's worth depends on its rank, which blurs the count by itself
        k = min(k, 10)
    return 2 / features["users"] / (1 if name in ("hit-rate", "recall") else k)


def _round(value: float, digits: int) -> float:
    rounded = significant(value, digits)
    return int(rounded) if isinstance(value, int) and abs(rounded) < 2**53 else rounded
