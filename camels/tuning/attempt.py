"""One algorithm on one fold, judged on all users and on groups of them, which shows how noisy a score is."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from camels.evaluation.trial import Bench, Trial
from camels.models.blend import DEPTH
from camels.protocol.fold import Fold, Predictor
from camels.protocol.metrics import Metric
from camels.protocol.ranking_metrics import Lists
from camels.protocol.rating_metrics import Estimates
from camels.protocol.tasks import TASKS, Task

GROUPS = 20
Scores = list[dict[str, float]]  # by metric: for all users, then for each group


class Answers(NamedTuple):
    """What a model said on a fold, so that blends can be judged without fitting anything again."""

    scores: np.ndarray  # an estimate for each test row, or a list's scores for each tested user
    items: np.ndarray | None = None  # those lists


def answers_of(model: Predictor, fold: Fold, task: Task) -> Answers | None:
    """None for a plugin's task, which may ask a model anything."""
    if task not in TASKS.built_in():
        return None
    if task.base == "rating":
        return Answers(model.estimate(fold.test.users, fold.test.items)[0])
    items, scores = model.top(np.flatnonzero(fold.test.user_counts), DEPTH)
    return Answers(scores.astype(np.float32), items)


def judge(model: Predictor | Answers, fold: Fold, task: Task, metrics: Sequence[Metric]) -> Scores:
    row_groups, users = fold.test.users % GROUPS, np.flatnonzero(fold.test.user_counts)

    def outcome(rows: np.ndarray, listed: np.ndarray) -> Any:
        part = replace(fold, test=fold.test.take(rows))
        if not isinstance(model, Answers):
            return task.judge(model, part)
        if model.items is None:
            return Estimates(part, model.scores[rows], 0)
        return Lists(part, users[listed], model.items[listed])

    def scores(rows: np.ndarray, listed: np.ndarray) -> dict[str, float]:
        if not rows.any():
            return {}
        judged = outcome(rows, listed)
        computed = {metric.name: metric.compute(judged) for metric in metrics}
        return {name: float(value) for name, value in computed.items() if value is not None and np.isfinite(value)}

    everyone = scores(row_groups >= 0, users >= 0)
    return [everyone, *(scores(row_groups == group, users % GROUPS == group) for group in range(GROUPS))]


class Attempted(NamedTuple):
    scores: Scores
    answers: Answers | None
    fit_seconds: float  # processor time, with shared work counted in
    score_seconds: float
    busy_seconds: float  # processor time that it really took
    wall_seconds: float


@dataclass(frozen=True)
class Attempt(Trial):
    def run(self, payload: Bench) -> Attempted:  # type: ignore[override]
        start, wall = time.process_time(), time.perf_counter()
        fitted, fit_seconds = payload.fit(self.algorithm)
        fit_end = time.process_time()
        answers = answers_of(fitted, payload.fold, payload.task)
        scores = judge(answers or fitted, payload.fold, payload.task, self.metrics)
        end = time.process_time()
        return Attempted(scores, answers, fit_seconds, end - fit_end, end - start, time.perf_counter() - wall)
