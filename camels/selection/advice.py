"""From estimates to a ranking: objectives, limits and ties."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from camels.data.interactions import Shape
from camels.errors import CamelsError, InputError
from camels.evaluation.jobs import MEGABYTE
from camels.evaluation.machine import usable_memory
from camels.protocol.definition import Protocol
from camels.recommenders.portfolio import ALGORITHMS
from camels.records.table import ScoreTable
from camels.rounding import significant
from camels.selection.estimates import Estimates, UnforeseeableError, estimate
from camels.selection.examples import one_row
from camels.selection.knowledge import Knowledge
from camels.selection.model import Model
from camels.selection.objective import Measure
from camels.selection.ties import measured_ties, predicted_ties, preferred

Entry = dict[str, Any]
MUCH_LARGER = 10  # times the largest data set on record


class UnrecordedError(CamelsError):
    """No record has any of the algorithms that were asked about."""


class NothingFitsError(CamelsError):
    """Every algorithm is ruled out."""


@dataclass(frozen=True)
class Subject:
    """A data set, as far as advice needs to know it."""

    protocol: Protocol
    features: dict[str, float]
    unpruned: Shape
    known: ScoreTable | None  # its row in the records


@dataclass(frozen=True)
class Wishes:
    measure: Measure
    algorithms: Collection[str] | None = None
    max_seconds: float | None = None
    max_memory_mb: float | None = None  # by default, what this machine has

    def __post_init__(self) -> None:
        check_limits(self.max_seconds, self.max_memory_mb)


def check_limits(max_seconds: float | None, max_memory_mb: float | None) -> None:
    if any(limit is not None and not limit > 0 for limit in (max_seconds, max_memory_mb)):
        raise InputError("--max-time and --max-memory must be above 0")


def advise(knowledge: Knowledge, subject: Subject, wishes: Wishes) -> dict[str, Any]:
    """`ranking` holds what fits the limits, best first, and `excluded` the rest."""
    measure = wishes.measure
    table, model = knowledge.learned(subject.protocol, measure.needs)
    estimates = estimate(model, table.protocol.task, measure.needs, subject.features, subject.unpruned, subject.known)
    ranking, excluded = [], []
    for column, name in enumerate(estimates.algorithms):
        if (wishes.algorithms is None or name in wishes.algorithms) and (entry := _entry(estimates, column, measure)):
            if reason := _objection(entry, estimates, subject, wishes):
                excluded.append(entry | {"reason": reason})
            else:
                ranking.append(entry)
    if not ranking:
        raise (NothingFitsError if excluded else UnrecordedError)(
            f"no algorithm is left: {excluded[0]['algorithm']} {excluded[0]['reason']}, and so on"
            if excluded
            else "no record has these algorithms; measure them with `camels evaluate`"
        )
    ranking.sort(key=lambda entry: (entry["score"] * (-1 if measure.higher_is_better else 1), entry["fit_seconds"]))
    tied = _settle_ties(ranking, model, measure)
    distances = model.likeness.distances(table, one_row(subject.features))[0]
    own = None if subject.known is None else subject.known.datasets[0].fingerprint
    nearest = np.argsort(distances)
    alike = [table.datasets[row] for row in nearest[table.whole[nearest]][:4] if table.datasets[row].fingerprint != own]
    largest = table.features[:, table.feature_names.index("rows")].max()
    from_records = any(entry["source"] == "records" for entry in ranking + excluded)
    strange = distances.min() > model.likeness.usual or subject.features["rows"] > MUCH_LARGER * largest
    return {
        "source": "records" if from_records else "model",
        "task": subject.protocol.task,
        "metric": measure.name,
        "pick": tied[0] if tied else ranking[0]["algorithm"],
        "ranking": ranking,
        "excluded": excluded,
        "unrecorded": sorted(set(wishes.algorithms or ()) - {entry["algorithm"] for entry in ranking + excluded}),
        "tied": tied,
        "similar": [listing.label for listing in alike[:3]],
        "unlike_records": bool(strange and not from_records),
        "other_protocol": table.protocol != subject.protocol,
        "learned_from": int(table.whole.sum()),
    }


def _entry(estimates: Estimates, column: int, measure: Measure) -> Entry | None:
    score, low, high = ({name: float(ends[end, column]) for name, ends in estimates.values.items()} for end in range(3))
    try:
        value = float(measure.score(score))
        # Each part moves the objective by its own amount; they are taken as independent.
        moves = [
            [measure.score(score | {name: end[name]}) - value for end in (low, high)] for name in measure.needs or score
        ]
    except KeyError as error:
        raise UnforeseeableError(
            f"the objective asks for {error}, which is none of {', '.join(list(score)[:8])}..."
        ) from None
    if not math.isfinite(value):
        return None
    down, up = (math.hypot(*(np.nan_to_num(side(0, *move)) for move in moves)) for side in (min, max))
    return {
        "algorithm": estimates.algorithms[column],
        **{name: significant(end, 6) for name, end in (("score", value), ("low", value - down), ("high", value + up))},
        **{name: significant(score[name], 3) for name in ("fit_seconds", "memory_mb")},
        "source": "records" if estimates.measured[column] else "model",
    }


def _objection(entry: Entry, estimates: Estimates, subject: Subject, wishes: Wishes) -> str | None:
    name, memory, room = entry["algorithm"], entry["memory_mb"], wishes.max_memory_mb
    if room is None:
        room = usable_memory() / MEGABYTE
        if algorithm := ALGORITHMS.find(name):  # never advise what the workers would refuse to start
            memory = max(memory, algorithm.memory(subject.unpruned, algorithm.settings) / MEGABYTE)
    if memory > room:
        return f"needs about {memory:,.0f} MB of memory, over {room:,.0f}"
    if wishes.max_seconds is not None and entry["fit_seconds"] > wishes.max_seconds:
        return f"needs about {entry['fit_seconds']:,g} s, over {wishes.max_seconds:,g}"
    return f"ended as {estimates.failures[name]} on this data" if name in estimates.failures else None


def _settle_ties(ranking: list[Entry], model: Model, measure: Measure) -> list[str]:
    """The leaders that cannot be told apart, the preferred one first. A predicted one also takes first place."""
    first = ranking[0]
    if measure.name not in model.forecasts:
        return []
    rivals = [entry for entry in ranking if entry["source"] == first["source"]]
    scores = np.array([entry["score"] for entry in rivals])
    if first["source"] == "records":
        tied = measured_ties(scores, first["high"] - first["low"])
    else:
        places = np.array([model.algorithms.index(entry["algorithm"]) for entry in rivals])
        tied = predicted_ties(scores, model.forecasts[measure.name].gap_errors[places[0], places])
    chosen = rivals[preferred(np.array([entry["fit_seconds"] for entry in rivals]), tied)]
    if first["source"] == "model":
        ranking.insert(0, ranking.pop(ranking.index(chosen)))
        shared = first["score"]
        chosen.update(score=shared, low=min(chosen["low"], shared), high=max(chosen["high"], shared))
    others = [
        entry["algorithm"] for entry, is_tied in zip(rivals, tied, strict=True) if is_tied and entry is not chosen
    ]
    return [chosen["algorithm"], *others] if others else []
