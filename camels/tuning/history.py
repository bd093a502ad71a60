"""Every configuration tried, and how two of them compare."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from camels.recommenders.algorithm import Algorithm
from camels.tuning.problem import Verdict

FEWEST_GROUPS = 4  # to estimate noise from


@dataclass(eq=False)
class Candidate:
    """A configuration with its verdicts on the first few validation folds."""

    algorithm: Algorithm
    entry: str  # the portfolio entry that it is, or that its search began from
    searched: bool
    verdicts: list[Verdict] = field(default_factory=list)
    status: str = "ok"
    message: str = ""
    running: bool = False
    retired: bool = False  # gets no more folds
    finished_at: float = 0  # seconds of tuning until its last verdict

    @property
    def family(self) -> str:
        return self.algorithm.base_name

    @property
    def folds(self) -> int:
        return len(self.verdicts)


def key_of(algorithm: Algorithm) -> str:
    return json.dumps([algorithm.base_name, dict(algorithm.settings)], sort_keys=True)


def gain(ours: Sequence[Verdict], theirs: Sequence[Verdict]) -> float:
    """On the folds that both have, since folds differ far more than algorithms do."""
    return fmean(one.utility - other.utility for one, other in zip(ours, theirs, strict=False))


def noise(ours: Sequence[Verdict], theirs: Sequence[Verdict]) -> float:
    """The standard error of `gain`, from how it varies between groups of users."""
    gaps = np.ma.masked_invalid(
        [one.group_utilities - other.group_utilities for one, other in zip(ours, theirs, strict=False)]
    )
    by_group = gaps.mean(axis=0).compressed()
    return float(by_group.std(ddof=1) / math.sqrt(len(by_group))) if len(by_group) >= FEWEST_GROUPS else math.inf


def best_first(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Those with verdicts. More folds count first: a lead on fewer may be luck."""
    judged = [candidate for candidate in candidates if candidate.verdicts]
    return sorted(judged, key=lambda one: (-one.folds, -sum(verdict.utility for verdict in one.verdicts)))


class History:
    def __init__(self) -> None:
        self.candidates: dict[str, Candidate] = {}
        self.families: dict[str, list[Candidate]] = {}

    def add(self, candidate: Candidate) -> Candidate:
        """The candidate, or the one that has its settings already."""
        if (key := key_of(candidate.algorithm)) not in self.candidates:
            self.candidates[key] = candidate
            self.families.setdefault(candidate.family, []).append(candidate)
        return self.candidates[key]

    def find(self, algorithm: Algorithm) -> Candidate | None:
        return self.candidates.get(key_of(algorithm))

    def champions(self, each: int = 1) -> list[Candidate]:
        """The best of each family, best first."""
        return best_first([one for family in self.families.values() for one in best_first(family)[:each]])
