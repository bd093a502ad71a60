"""Checking a record against its data."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from camels.evaluation.jobs import Pool
from camels.evaluation.limits import Limits, Result
from camels.evaluation.runner import run_algorithms
from camels.features import describe
from camels.protocol.dataset import Dataset
from camels.protocol.metrics import METRICS
from camels.recommenders.algorithm import Algorithm
from camels.recommenders.portfolio import ALGORITHMS
from camels.records.arithmetic import rounding_of
from camels.records.privacy import blur_features
from camels.records.problems import Fault
from camels.records.record import Record
from camels.version import __version__

TOLERANCE = 0.01  # relative; platforms and library versions differ a little
FEATURE_FLOOR = 0.002  # many probe features are differences near 0
CHEAPEST = 3


class Reproduction(NamedTuple):
    faults: list[Fault]
    mark: dict[str, Any]  # what was checked


def reproduce(
    record: Record, dataset: Dataset, names: Sequence[str] | None, folds: int | None, pool: Pool, limits: Limits
) -> Reproduction:
    """Recompute the features and run again those of `names` that the record has, never from the cache."""
    claimed = {r["algorithm"]: (place, r) for place, r in enumerate(record["results"]) if r["status"] == "ok"}
    chosen = _by_default(dataset, [result for _, result in claimed.values()]) if names is None else names
    algorithms = [ALGORITHMS[name] for name in sorted(claimed.keys() & set(chosen))]
    if not algorithms:
        return Reproduction([("results", "has a score for none of --algorithms, so nothing could be run again")], {})
    current = record["features"]["version"] == describe.VERSION
    faults = list(_feature_faults(record, describe.describe(dataset))) if current else []
    by_folds: dict[int, list[Algorithm]] = {}
    for algorithm in algorithms:
        recorded = int(claimed[algorithm.name][1]["folds"])
        by_folds.setdefault(min(folds or recorded, recorded), []).append(algorithm)
    for count, group in by_folds.items():
        for result in run_algorithms(dataset, group, pool, limits, count, fresh=True):
            place, claim = claimed[result["algorithm"]]
            faults += [(f"results[{place}].{field}", text) for field, text in _score_faults(record, claim, result)][:3]
    checked = {"algorithms": [algorithm.name for algorithm in algorithms], "folds": min(by_folds), "features": current}
    return Reproduction(faults, checked | {"tolerance": TOLERANCE, "camels_version": __version__})


def _by_default(dataset: Dataset, results: list[Result]) -> list[str]:
    """The cheapest few, and the winner, which is what a forger would change."""
    shape, metric = dataset.prepared.data.shape, METRICS[dataset.task.metric]
    algorithms = [ALGORITHMS[result["algorithm"]] for result in results]
    cheap = sorted(algorithms, key=lambda algorithm: algorithm.seconds(shape, algorithm.settings))[:CHEAPEST]
    scored = sorted((r["scores"][metric.name], r["algorithm"]) for r in results if metric.name in r["scores"])
    winner = scored[-1:] if metric.higher_is_better else scored[:1]
    return [*(algorithm.name for algorithm in cheap), *(name for _, name in winner)]


def _feature_faults(record: Record, measured: dict[str, float]) -> Iterator[Fault]:
    forms = [measured] if record["dataset"]["public"] else [measured, blur_features(measured)]

    def agrees(claim: float, value: float) -> bool:
        exact = isinstance(claim, int) and isinstance(value, int)
        return abs(claim - value) <= (0 if exact else TOLERANCE * abs(value) + FEATURE_FLOOR)

    for name, claim in record["features"]["values"].items():
        if name in measured and not any(agrees(claim, form[name]) for form in forms):
            yield f"features.values.{name}", f"is {claim:g}, and the data gives {measured[name]:g}"


def _score_faults(record: Record, claim: Result, result: Result) -> Iterator[Fault]:
    name = claim["algorithm"]
    if result["status"] != "ok":
        yield "status", f"{name} ended as {result['status']} when run again ({result['message']})"
        return
    pairs = [
        (f"fold_scores.{metric}[{fold}]", metric, claimed, measured)
        for metric, scores in result["fold_scores"].items()
        for fold, (claimed, measured) in enumerate(zip(claim["fold_scores"].get(metric, ()), scores, strict=False))
    ]
    if claim["folds"] == result["folds"]:
        shared = [metric for metric in result["scores"] if metric in claim["scores"]]
        pairs[:0] = [(f"scores.{m}", m, claim["scores"][m], result["scores"][m]) for m in shared]
    if not pairs:
        yield "scores", f"{name} has no score that could be compared"
    for field, metric, claimed, measured in pairs:
        if abs(claimed - measured) > TOLERANCE * abs(measured) + rounding_of(record, metric, measured):
            yield field, f"is {claimed:g}, and running {name} again gives {measured:g}"
