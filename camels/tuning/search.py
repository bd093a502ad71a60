"""The search: keep the workers busy with the planner's choices, and stop in time for the final fits."""

import math
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field, replace
from statistics import median
from typing import NamedTuple

from camels.evaluation.jobs import MEGABYTE, Outcome, Pool
from camels.evaluation.runner import make_job
from camels.recommenders.algorithm import Algorithm
from camels.tuning.attempt import Attempt, Attempted
from camels.tuning.blending import blending_seconds
from camels.tuning.budget import Budget, with_effort
from camels.tuning.history import Candidate, best_first
from camels.tuning.journal import Journal
from camels.tuning.planner import OPENING, Planner
from camels.tuning.problem import Problem, Verdict
from camels.tuning.samplers import load_sampler

MARGIN = 1.2  # on every estimate of time
LARGEST_RESERVE = 0.5  # of the budget, for the final fits
LARGEST_BASELINE = 0.8  # of the budget, for validating and testing the untuned pick
LARGEST_TRIAL = 0.2  # of the budget, for one fit of anything else; a trial that hangs is stopped there
FITS_PER_FOLD = 20  # another validation fold is cheap if the budget holds that many more fits of the leaders
# Without a clock, results are taken in the order their jobs began, with a tenth of the trials under way, within
# these bounds. The outcome then depends neither on timing nor on --jobs.
UNDER_WAY = 4, 32
KEPT_FOR_BLENDS = 2  # of each family


class _Running(NamedTuple):
    candidate: Candidate
    since: float


@dataclass
class Search:
    problem: Problem
    planner: Planner
    journal: Journal
    pool: Pool
    budget: Budget
    most_folds: int
    folds: int | None = None  # settled when the baseline has been timed, unless the user chose
    baseline: Candidate | None = None
    baseline_test: Future[Outcome] | None = None  # runs beside the search, and is not looked at before its end
    _running: dict[Future[Outcome], _Running] = field(default_factory=dict)
    _largest_reserve: float = 0

    def __post_init__(self) -> None:
        self.history, self.costs = self.planner.history, self.planner.costs
        self.earlier_seconds = max((one.finished_at for one in self.history.candidates.values()), default=0)
        for candidate in self.history.candidates.values():
            for verdict in candidate.verdicts:
                self._charge(candidate, verdict)

    def run(self, advance: Callable[[], None]) -> None:
        while True:
            while self._has_room() and (candidate := self._next()) is not None:
                self._start(candidate)
            jobs = [*self._running, *self._testing()]
            if not self._running and (not jobs or self.budget.left <= self._reserve()):
                return
            if self.budget.left_at_most < 0:  # a cluster's workers may be slow to report their own stop
                return
            load_sampler(self.planner.sampler)  # while the first jobs run, and never when time is nearly up
            awaited = jobs if self.budget.timed else jobs[:1]
            wait(awaited, min(0.5, max(0, self.budget.left_at_most)), FIRST_COMPLETED)
            for future in awaited:
                if future.done() and future in self._running:
                    self._record(self._running.pop(future), future.result())
            advance()

    def submit(self, algorithm: Algorithm, fold: int | None, reserve: float = 0) -> Future[Outcome]:
        """On a validation fold, or on the test fold if that is None. It is stopped with `reserve` seconds left."""
        problem, tests = self.problem, fold is None
        shape = problem.refit_shape if tests else problem.validation_shape
        job = make_job(Attempt(algorithm, fold or 0, problem.metrics), algorithm, fold or 0, shape, problem.limits)
        self.costs.use_worker(algorithm)
        if self.budget.timed:
            patience = max(LARGEST_TRIAL * self.budget.seconds, 4 * self.costs.seconds(algorithm, refit=tests))
            deadline = time.time() + self.budget.left_at_most - reserve
            job = replace(job, seconds=min(job.seconds, patience), deadline=deadline)
        return self.pool.submit(problem.test if tests else problem.validation, job)

    def verdict_of(self, outcome: Outcome) -> Verdict | None:
        if outcome.status != "ok":
            return None
        done: Attempted = outcome.value
        costs = {
            "fit_seconds": done.fit_seconds,
            "score_seconds": done.score_seconds,
            "memory_mb": outcome.memory / MEGABYTE,
        }
        verdict = self.problem.verdict(done.scores, costs, done.answers)
        return verdict if math.isfinite(verdict.utility) else None

    def _testing(self) -> list[Future[Outcome]]:
        return [] if self.baseline_test is None or self.baseline_test.done() else [self.baseline_test]

    def _has_room(self) -> bool:
        if self.budget.timed:
            return len(self._running) + len(self._testing()) < self.pool.size
        return len(self._running) < min(max(UNDER_WAY[0], self.budget.trials // 10), UNDER_WAY[1])

    def _next(self) -> Candidate | None:
        if self.baseline is None or not (self.baseline.verdicts or self.baseline.running):
            self.baseline = self._choose_baseline()
            if self.baseline is None or not self.baseline.verdicts:
                return self.baseline
        baseline = self.baseline
        if baseline.verdicts and self.baseline_test is None:
            self.folds = self.folds or self._cheap_folds(baseline.algorithm)
            self.baseline_test = self.submit(baseline.algorithm, None)
            if not self._has_room():
                return None
        reserve = self._reserve()
        if reserve < self._largest_reserve / MARGIN:  # what seemed too slow may fit now
            self._largest_reserve = 0
            self.planner.exhausted.clear()
        self._largest_reserve = max(self._largest_reserve, reserve)

        def affordable(algorithm: Algorithm) -> bool:
            seconds = self.costs.seconds(algorithm)
            after = max(reserve, MARGIN * self.costs.refit_seconds([algorithm], 1))
            in_time = MARGIN * seconds + self.costs.first_import(algorithm) + after <= self.budget.left
            return in_time and seconds <= LARGEST_TRIAL * self.budget.seconds and self.costs.fit_in_memory([algorithm])

        if (candidate := self.planner.next_fold(baseline, self.folds or 1, affordable)) is not None:
            return candidate
        if len(self.history.candidates) >= self.budget.trials or self.budget.left <= reserve:
            return None
        return self.planner.next_candidate(baseline, affordable)

    def _choose_baseline(self) -> Candidate | None:
        """The predicted best that the budget allows and that has not failed; or else the quickest."""
        entries = [
            entry for entry in self.planner.prior.entries if not (one := self.history.find(entry)) or one.status == "ok"
        ]
        costs, budget = self.costs, self.budget
        possible = [entry for entry in entries if costs.fit_in_memory([entry])] or entries
        if not possible or (budget.left <= 0 and not self.history.champions()):
            return None

        def needed(entry: Algorithm) -> float:
            return costs.first_import(entry) + MARGIN * (costs.seconds(entry) + costs.seconds(entry, refit=True))

        in_time = (entry for entry in possible if needed(entry) <= LARGEST_BASELINE * budget.left)
        entry = next(in_time, min(possible, key=needed))
        return self.history.add(Candidate(entry, entry.name, searched=False))

    def _cheap_folds(self, baseline: Algorithm) -> int:
        leading = median(map(self.costs.seconds, self.planner.prior.leaders(OPENING)))
        fits = self.budget.seconds * self.pool.size / max(leading, 0.4 * self.costs.seconds(baseline))
        return max(1, int(min(self.most_folds, fits / FITS_PER_FOLD)))

    def _reserve(self) -> float:
        """Time to blend the leaders, and to refit them with all the effort that they can use."""
        leaders = self.history.champions()[:3]
        if not (leaders and self.budget.timed):
            return 0
        algorithms = [leader.algorithm for leader in leaders]
        if not self.problem.minds_cost:
            algorithms[0] = with_effort(algorithms[0], math.inf)
        seconds = MARGIN * self.costs.refit_seconds(algorithms, self.pool.size)
        return min(LARGEST_RESERVE * self.budget.seconds, seconds + blending_seconds(leaders[0]) * self.costs.slowness)

    def _start(self, candidate: Candidate) -> None:
        if not candidate.running:  # a new baseline may be under way as an ordinary trial
            self.history.add(candidate).running = True
            future = self.submit(candidate.algorithm, candidate.folds, self._reserve())
            self._running[future] = _Running(candidate, self.budget.elapsed)
            self.planner.spent[candidate.family] += self.costs.seconds(candidate.algorithm)

    def _record(self, running: _Running, outcome: Outcome) -> None:
        candidate, waited = running.candidate, self.budget.elapsed - running.since
        candidate.running = False
        self.planner.spent[candidate.family] -= self.costs.seconds(candidate.algorithm)
        if (verdict := self.verdict_of(outcome)) is None:
            candidate.retired = True
            self.costs.lose_worker()
            self.planner.spent[candidate.family] += waited if self.budget.timed else 1
            if not candidate.verdicts:
                undefined = outcome.status == "ok"
                candidate.status = "not_applicable" if undefined else outcome.status
                candidate.message = f"{self.problem.measure.name} is undefined" if undefined else outcome.message
            return
        candidate.verdicts.append(verdict)
        candidate.finished_at = self.earlier_seconds + self.budget.elapsed
        if self.budget.timed:
            self.costs.learn_pace(candidate.algorithm, outcome.value, waited)
        self._charge(candidate, verdict)
        self.journal.append(candidate)
        for other in best_first(self.history.families[candidate.family])[KEPT_FOR_BLENDS:]:
            if other.retired or other.folds >= (self.folds or self.most_folds):
                self.journal.forget_answers(other)

    def _charge(self, candidate: Candidate, verdict: Verdict) -> None:
        if self.budget.timed:
            self.costs.learn(candidate.algorithm, verdict.costs["fit_seconds"], verdict.costs["score_seconds"])
        self.planner.spent[candidate.family] += self.costs.seconds(candidate.algorithm)
