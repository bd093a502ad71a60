"""Search algorithms, their settings and blends of them, within a budget."""

import json
from typing import Any, Unpack

from camels.api.keywords import checked
from camels.api.options import Folder, RunOptions, data_options, limits_of, pool_of
from camels.api.outputs import output_path
from camels.errors import CamelsError, InputError
from camels.evaluation.runner import check_installed
from camels.files import write_text
from camels.progress import note, progress_bar
from camels.protocol.dataset import load
from camels.protocol.splits import fold_count
from camels.recommenders.portfolio import Choice, choose
from camels.selection.knowledge import Knowledge
from camels.selection.objective import Objective, measure_for
from camels.tuning import finish
from camels.tuning.budget import Budget
from camels.tuning.costs import Costs
from camels.tuning.history import Candidate
from camels.tuning.journal import Journal
from camels.tuning.planner import DOUBT, Planner
from camels.tuning.prior import prior_of
from camels.tuning.problem import Problem
from camels.tuning.report import render
from camels.tuning.result import result_of_search
from camels.tuning.samplers import check_sampler
from camels.tuning.search import Search


@checked
def tune(
    data: Any,
    algorithms: Choice = None,
    *,
    budget: float | None = None,
    trials: int | None = None,
    metric: str | None = None,
    objective: Objective | None = None,
    sampler: str = "tpe",
    seed: int = 0,
    folds: int | None = None,
    blend: bool = True,
    fresh: bool = False,
    out: Folder | None = None,
    report: Folder | None = None,
    learner: Any = None,
    model: Folder | None = None,
    records: Folder | None = None,
    **options: Unpack[RunOptions],
) -> dict[str, Any]:
    """The best configuration found in `budget` seconds (60 by default) or in `trials`, for `build(tuned=...)`.

    It is chosen on validation folds, and scored once on the test fold beside the untuned pick. Ctrl-C returns the
    best so far, and the same call takes the search up again unless it is `fresh`.
    """
    clock, limits = Budget.of(budget, trials), limits_of(options)
    check_sampler(sampler := sampler.lower())
    if seed < 0:
        raise InputError("--seed must be 0 or more")
    saved = None if out is None else output_path("--out", out, data)
    page = None if report is None else output_path("--report", report, data, out)
    dataset = load(data, data_options(options))
    problem, entries = (
        Problem(dataset, measure_for(dataset.task, metric, objective), limits),
        choose(dataset.task, algorithms),
    )
    check_installed(entries)
    most_folds = fold_count(len(problem.validation.data), dataset.protocol, folds)
    problem.validation_fold(0)  # unusable times are the user's error, not each trial's
    prior = prior_of(problem, entries, Knowledge.open(model, records, learner))
    journal = Journal.of(problem, entries, sampler, seed)
    if fresh:
        journal.clear()
    history = journal.read(problem, entries)
    if resumed := len(history.candidates):
        note(f"Resuming after {resumed} trials; --fresh starts over.")
    base, costs = dataset.task.base, Costs(problem, prior, clock.timed)
    wants_helpers = blend and clock.timed and base == "rating"
    planner = Planner(history, prior, costs, DOUBT[base], sampler, seed, clock.seconds if wants_helpers else 0)
    choices: list[finish.Choice] = []
    with pool_of(options) as pool:
        search = Search(problem, planner, journal, pool, clock, most_folds, folds)
        try:
            _search_with_progress(search)
            choices = finish.shortlist(search, _baseline(search), blend, refits=True)
            tested = finish.tested(search, choices)
        except KeyboardInterrupt:
            tested = None
    baseline = _baseline(search)
    choice, untuned = tested or ((choices or finish.shortlist(search, baseline, blend, refits=False))[0], None)
    result = result_of_search(search, baseline, choice, untuned)
    result |= {"interrupted": tested is None, "sampler": sampler, "resumed_trials": resumed}
    saved = saved or journal.folder / "result.json"
    if page is not None:
        write_text(page, render(result, entries))
    result |= {"seconds": round(clock.elapsed, 1), "out": str(saved)}
    write_text(saved, json.dumps(result, indent=1, allow_nan=False) + "\n")
    return result


def _search_with_progress(search: Search) -> None:
    budget, shown = search.budget, 0.0
    with progress_bar("Tuning", 1) as advance:

        def show() -> None:
            nonlocal shown
            share = max(budget.elapsed / budget.seconds, len(search.history.candidates) / budget.trials)
            advance(share - shown)
            shown = share

        search.run(show)


def _baseline(search: Search) -> Candidate:
    """The untuned pick; if that did not finish, the predicted best of the entries that did."""
    tried = [search.baseline, *map(search.history.find, search.planner.prior.entries)]
    if finished := [candidate for candidate in tried if candidate is not None and candidate.verdicts]:
        return finished[0]
    failed = [one for one in search.history.candidates.values() if one.status != "ok"]
    reasons = "; ".join(f"{one.algorithm.name}: {one.status} ({one.message})" for one in failed[:3])
    advice = "; give a larger --budget" if search.budget.left < search.budget.seconds / 2 else ""
    raise CamelsError(f"no trial finished{advice}. {reasons}".strip())
