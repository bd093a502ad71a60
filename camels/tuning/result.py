"""What a search found, as JSON values."""

from typing import Any

from camels.rounding import significant
from camels.tuning.finish import Choice
from camels.tuning.history import Candidate, gain
from camels.tuning.problem import Verdict
from camels.tuning.search import Search


def result_of_search(search: Search, baseline: Candidate, choice: Choice, untuned: Verdict | None) -> dict[str, Any]:
    problem = search.problem
    dataset, algorithm = problem.dataset, choice.algorithm(problem.dataset.task.base)

    def score(*verdicts: Verdict | None) -> float | None:
        known = [verdict for verdict in verdicts if verdict is not None]
        return significant(problem.score(known), 6) if known else None

    def trial(candidate: Candidate) -> dict[str, Any]:
        described = {
            "algorithm": candidate.algorithm.name,
            "params": dict(candidate.algorithm.settings),
            "status": candidate.status,
            "folds": candidate.folds,
        }
        if not candidate.verdicts:
            return described | {"message": candidate.message}
        # A trial that ran on fewer folds is placed by its gap to the baseline on those.
        gap = gain(candidate.verdicts, baseline.verdicts) * (1 if problem.measure.higher_is_better else -1)
        return described | {
            "score": significant(problem.score(baseline.verdicts) + gap, 6),
            "fit_seconds": significant(candidate.verdicts[0].costs["fit_seconds"], 3),
            "at_seconds": round(candidate.finished_at, 2),
        }

    finished = [one for one in search.history.candidates.values() if one.verdicts or one.status != "ok"]
    return dataset.summary() | {
        "min_rating": dataset.protocol.min_rating,
        "metric": problem.measure.name,
        "higher_is_better": problem.measure.higher_is_better,
        "algorithm": algorithm.name,
        "params": dict(algorithm.settings),
        "validation_score": score(*choice.validation),
        "test_score": score(choice.test),
        "untuned_algorithm": baseline.algorithm.name,
        "untuned_validation_score": score(*baseline.verdicts),
        "untuned_score": score(untuned),
        "validation_folds": baseline.folds,
        "hopeless": sorted(search.planner.dropped),
        "trials": list(map(trial, finished)),
    }
