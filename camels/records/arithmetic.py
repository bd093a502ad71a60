"""Arithmetic that holds in every honest record, within its rounding."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any

from camels.protocol.metrics import METRICS
from camels.protocol.ranking_metrics import CUTOFFS
from camels.records.privacy import grid_step
from camels.records.problems import Fault
from camels.records.record import Record

UNBOUNDED = ("rmse", "mae", "mape", "novelty")  # every other built-in metric is a share
NORMALISED = {"nrmse": "rmse", "nmae": "mae"}
GROWING = ("recall", "hit-rate", "mrr", "coverage", "hit-coverage")  # with the cutoff
ORDERED = [
    ("mae", "rmse"),
    ("nmae", "nrmse"),
    *((f"{name}@{low}", f"{name}@{high}") for name in GROWING for low, high in pairwise(CUTOFFS)),
    *(
        (f"{name}@{k}", f"hit-rate@{k}")
        for name in ("ndcg", "precision", "recall", "f1", "map", "mrr")
        for k in CUTOFFS
    ),
    *((f"hit-coverage@{k}", f"coverage@{k}") for k in CUTOFFS),
]


def arithmetic_faults(record: Record) -> Iterator[Fault]:
    """For a record that fits the schema."""
    for name, message in _feature_faults(record):
        yield f"features.values.{name}", message
    seen = set()
    for place, result in enumerate(record["results"]):
        if result["algorithm"] in seen:
            yield f"results[{place}].algorithm", f"{result['algorithm']} is listed twice"
        seen.add(result["algorithm"])
        if result["status"] == "ok":
            for field, message in _score_faults(record, result):
                yield f"results[{place}].{field}", message
    if all(result["status"] != "ok" for result in record["results"]):
        yield "results", "no algorithm succeeded"


def rounding_of(record: Record, metric: str, score: float) -> float:
    """How far rounding alone can have moved a comparison of this score with another."""
    if record["dataset"]["public"]:
        return 2e-5 * abs(score) + 1e-12
    return 1e-3 * abs(score) + abs(grid_step(metric, record["features"]["values"]))


def _feature_faults(record: Record) -> Iterator[Fault]:
    values, protocol = record["features"]["values"], record["protocol"]
    rows, users, items = values["rows"], values["users"], values["items"]
    slack = 2e-5 if record["dataset"]["public"] else 0.22  # four factors, each rounded by up to 5%
    fewest, most = protocol["min_user_rows"], min(items, protocol["max_user_rows"])
    ranges = {
        "rows": (max(users * fewest, items), users * most),
        "density": (rows / users / items,) * 2,
        "item_pairs": (rows**2 / users, rows * most),
        "user_pairs": (rows**2 / items, rows * users),
    }
    for side, count, least, greatest in (("user", users, fewest, most), ("item", items, 1, users)):
        ranges[f"{side}_rows_mean"] = (rows / count,) * 2
        ranges[f"{side}_rows_min"] = least, rows / count
        ranges[f"{side}_rows_max"] = rows / count, greatest
        ranges[f"{side}_rows_median"] = least, greatest
    ranges |= {name: (0, 1) for name in values if name.endswith(("_share", "_gini")) and not name.startswith("probe")}
    if "rating_min" in values and "rating_max" in values:
        low, high = values["rating_min"], values["rating_max"]
        if low >= high:
            yield "rating_max", f"is {high:g}, and must be above rating_min"
        printed = 1e-5 * (abs(low) + abs(high))  # the ends of the scale have six digits
        ranges |= {"rating_mean": (low, high), "rating_std": (0, (high - low) / 2 + printed)}
        ranges["rating_variance"] = (values.get("rating_std", math.nan) ** 2,) * 2
    for name, (low, high) in ranges.items():
        if name in values and (values[name] < low - slack * abs(low) - 1e-9 or values[name] > high + slack * abs(high)):
            allowed = f"{low:g}" if low == high else f"{low:g} to {high:g}"
            yield name, f"is {values[name]:g}, where the other figures allow {allowed}"


@lru_cache(256)
def _rules(metrics: tuple[str, ...]) -> tuple[dict[str, float], list[tuple[str, str]]]:
    """Ceilings and ordered pairs. Most results have the same metrics, so these are worked out once."""
    known = {metric.name for metric in METRICS.built_in()}
    ceilings = {name: math.inf if name.partition("@")[0] in UNBOUNDED else 1 for name in metrics if name in known}
    return ceilings, [pair for pair in ORDERED if pair[0] in metrics and pair[1] in metrics]


def _score_faults(record: Record, result: dict[str, Any]) -> Iterator[Fault]:
    scores, folds = result["scores"], result["folds"]
    if record["protocol"]["split"] == "temporal" and folds > 1:
        yield "folds", "a temporal split has one fold"
    ceilings, ordered = _rules(tuple(scores))
    for name, ceiling in ceilings.items():
        if not 0 <= scores[name] <= ceiling:
            yield f"scores.{name}", f"is {scores[name]:g}, and must be from 0 to {ceiling:g}"
    for low, high in ordered:
        if scores[low] > scores[high] and scores[low] - scores[high] > rounding_of(record, high, scores[low]):
            yield f"scores.{low}", f"is {scores[low]:g}, and cannot be above {high}, which is {scores[high]:g}"
    for name, each in result["fold_scores"].items():
        if name not in scores:
            yield f"fold_scores.{name}", "has no mean in scores"
        elif len(each) != folds:
            yield f"fold_scores.{name}", f"has {len(each)} scores for {folds} folds"
        elif name in ceilings and not 0 <= min(each) <= max(each) <= ceilings[name]:
            yield f"fold_scores.{name}", f"must each be from 0 to {ceilings[name]:g}"
        elif abs((mean := sum(each) / folds) - scores[name]) > rounding_of(record, name, mean):
            yield f"scores.{name}", f"is {scores[name]:g}, and the mean of its fold scores is {mean:g}"
    yield from _scale_faults(record, scores)


def _scale_faults(record: Record, scores: dict[str, float]) -> Iterator[Fault]:
    values = record["features"]["values"]
    low, high = values.get("rating_min", 0), values.get("rating_max", 0)
    if low >= high:
        return
    span, printed = high - low, 1e-5 * (abs(low) + abs(high))
    for normalised, plain in NORMALISED.items():
        if plain in scores:
            slack = rounding_of(record, plain, scores[plain]) + printed
            if scores[plain] > span + slack:
                yield f"scores.{plain}", f"is {scores[plain]:g}, and cannot be above the rating range of {span:g}"
            if normalised in scores and abs(scores[normalised] * span - scores[plain]) > slack:
                yield f"scores.{normalised}", f"is {scores[normalised]:g}, and {plain} gives {scores[plain] / span:g}"
