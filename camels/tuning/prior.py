"""What the selection model expects of each algorithm before anything is run."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from camels.features.describe import describe
from camels.recommenders.algorithm import Algorithm
from camels.selection.advice import Subject, UnrecordedError, Wishes, advise
from camels.selection.estimates import UnforeseeableError
from camels.selection.knowledge import Knowledge
from camels.selection.objective import measure_for
from camels.tuning.problem import Problem


@dataclass(frozen=True)
class Prior:
    entries: list[Algorithm]  # the pick first, then in predicted order; those that no record knows come last
    gaps: dict[str, float]  # how far each falls short of the best, as a share of its score
    fit_seconds: dict[str, float]  # on a validation fold

    def leaders(self, count: int) -> list[Algorithm]:
        """The first entry of each of the first families."""
        firsts: dict[str, Algorithm] = {}
        for entry in self.entries:
            firsts.setdefault(entry.base_name, entry)
        return list(firsts.values())[:count]


def prior_of(problem: Problem, algorithms: Sequence[Algorithm], knowledge: Knowledge) -> Prior:
    """Scores on record for this very data come from its test folds, so only the prediction is used."""
    part, named = problem.training_part, {algorithm.name: algorithm for algorithm in algorithms}
    subject = Subject(part.protocol, describe(part), problem.validation_shape, None)
    for measure in (problem.measure, measure_for(part.task)):
        try:
            advice = advise(knowledge, subject, Wishes(measure, named, max_memory_mb=math.inf))
        except (UnforeseeableError, UnrecordedError):  # the user's own metric or algorithms
            continue
        ranking = {entry["algorithm"]: entry for entry in advice["ranking"]}
        best = advice["ranking"][0]["score"]
        return Prior(
            [named[name] for name in dict.fromkeys([advice["pick"], *ranking, *named])],
            {name: abs(entry["score"] - best) / max(abs(best), 1e-12) for name, entry in ranking.items()},
            {name: entry["fit_seconds"] for name, entry in ranking.items()},
        )
    return Prior(list(algorithms), {}, {})
