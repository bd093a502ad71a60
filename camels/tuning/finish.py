"""Choose on the validation folds, and only then score the choice on the test fold."""

import math
from collections.abc import Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, replace

import numpy as np

from camels.evaluation.jobs import Outcome
from camels.models.blend import blend_of
from camels.protocol.tasks import Base
from camels.recommenders.algorithm import Algorithm
from camels.tuning.blending import ballots_of, best_mix, blend_verdict, blending_seconds
from camels.tuning.budget import with_effort
from camels.tuning.history import Candidate, best_first, gain, key_of, noise
from camels.tuning.problem import Verdict
from camels.tuning.search import KEPT_FOR_BLENDS, MARGIN, Search

EFFORT_STEP = 1.15


@dataclass(frozen=True)
class Choice:
    members: list[Algorithm]
    weights: np.ndarray | None  # for a blend
    validation: list[Verdict]
    test: Verdict | None = None

    def algorithm(self, base: Base) -> Algorithm:
        return self.members[0] if self.weights is None else blend_of(self.members, self.weights, base)


def sure_gain(ours: Sequence[Verdict], theirs: Sequence[Verdict], rivals: int = 1) -> float:
    """Less one standard error, and up to two where the best of many rivals could lead by luck."""
    return gain(ours, theirs) - min(2, max(1, math.sqrt(2 * math.log(rivals)))) * noise(ours, theirs)


def shortlist(search: Search, baseline: Candidate, blends: bool, refits: bool) -> list[Choice]:
    """The choice, then what to fall back on if it cannot be refitted. With `refits`, all must fit the time left."""
    folds, budget, costs = baseline.folds, search.budget, search.costs
    judged = [one for one in search.history.candidates.values() if one.folds >= folds]
    pause = blending_seconds(baseline) * costs.slowness if blends else 0
    left = budget.left_at_most - pause if refits else math.inf

    def feasible(members: list[Candidate]) -> bool:
        unfitted = [one.algorithm for one in members if one is not baseline]
        in_time = costs.refit_seconds(unfitted, search.pool.size) <= max(0, left) / MARGIN
        return in_time and costs.fit_in_memory([one.algorithm for one in members])

    better = [one for one in judged if feasible([one]) and sure_gain(one.verdicts, baseline.verdicts, len(judged)) > 0]
    single = max(better, key=lambda one: gain(one.verdicts, baseline.verdicts), default=baseline)
    choices = [Choice([one.algorithm], None, one.verdicts[:folds]) for one in dict.fromkeys((single, baseline))]
    if blends and left > 0:
        # Members that differ help most, so each family's best comes before any family's second.
        champions = search.history.champions()
        considered = dict.fromkeys([single, *champions, *best_first(search.history.champions(KEPT_FOR_BLENDS))])
        mix = best_mix(search.problem, list(considered), folds, feasible)
        # A blend is judged on users that its weights did not learn from, so its gain counts in full.
        if mix and gain(mix.verdicts, baseline.verdicts) > max(0, sure_gain(single.verdicts, baseline.verdicts)):
            choices.insert(0, Choice([one.algorithm for one in mix.members], mix.weights, mix.verdicts))
    return choices


def tested(search: Search, choices: list[Choice]) -> tuple[Choice, Verdict | None]:
    """The first of `choices` whose members could all be refitted, and the verdict on the last, the baseline."""
    budget, baseline = search.budget, choices[-1].members[0]
    runs = {} if search.baseline_test is None else {key_of(baseline): search.baseline_test}

    def refit(members: list[Algorithm]) -> list[Verdict]:
        """The verdicts that could be had."""
        for member in sorted(members, key=lambda member: -search.costs.seconds(member, refit=True)):
            if key_of(member) not in runs and budget.left > 0:
                runs[key_of(member)] = search.submit(member, None)
        verdicts = [_awaited(search, runs[key_of(member)]) for member in members if key_of(member) in runs]
        return [verdict for verdict in verdicts if verdict is not None]

    final = choices[0]
    for choice in (_with_spare_effort(search, final, runs), *choices):
        if len(parts := refit(choice.members)) == len(choice.members):
            final = replace(choice, test=parts[0])
            if choice.weights is not None:
                ballots = ballots_of(search.problem.test_fold, parts)
                final = replace(choice, test=blend_verdict(search.problem, ballots, [choice.weights], parts))
            break
    return final, next(iter(refit([baseline])), None)


def _awaited(search: Search, run: Future[Outcome]) -> Verdict | None:
    """Waits while the budget lasts, in short steps, since Ctrl-C cannot end a long wait on Windows."""
    while not run.done() and search.budget.left_at_most > 0:
        wait([run], min(0.5, search.budget.left_at_most))
    return search.verdict_of(run.result()) if run.done() else None


def _with_spare_effort(search: Search, choice: Choice, runs: dict[str, Future[Outcome]]) -> Choice:
    members, costs = choice.members, search.costs
    seconds, limit = search.budget.left_at_most / MARGIN, search.problem.limits.seconds / MARGIN
    while not search.problem.minds_cost:
        before = members
        for place in range(len(members)):
            raised = [*members[:place], with_effort(members[place], EFFORT_STEP), *members[place + 1 :]]
            unfitted = [member for member in raised if key_of(member) not in runs]
            in_time = costs.refit_seconds(unfitted, search.pool.size) <= seconds
            if in_time and costs.seconds(raised[place], refit=True) <= limit and costs.fit_in_memory(raised):
                members = raised
        if members == before:
            break
    return replace(choice, members=members)
