"""Fit the chosen recommender on every row."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Unpack

from camels.api.keywords import checked
from camels.api.options import Folder
from camels.api.outputs import output_path
from camels.api.predict import subject_of
from camels.data.raw import RawRows
from camels.data.reading.read import read
from camels.errors import InputError
from camels.evaluation.limits import Limits
from camels.models.building import fit_first
from camels.models.recipe import Tuned, algorithm_of, read_tuned
from camels.models.recommender import Recommender
from camels.models.rows import AllRows
from camels.progress import note
from camels.protocol.dataset import DataOptions, Dataset, from_rows
from camels.recommenders.algorithm import Algorithm
from camels.recommenders.portfolio import Choice, choose
from camels.selection.advice import UnrecordedError, Wishes, advise, check_limits
from camels.selection.knowledge import Knowledge
from camels.selection.objective import Measure, Objective, measure_for


@checked
def build(
    data: Any,
    algorithms: Choice = None,
    *,
    out: Folder | None = None,
    tuned: Tuned | None = None,
    ranker: Choice = None,
    metric: str | None = None,
    objective: Objective | None = None,
    max_time: float | None = None,
    max_memory: float | None = None,
    learner: Any = None,
    model: Folder | None = None,
    records: Folder | None = None,
    **options: Unpack[DataOptions],
) -> Recommender:
    """Fit the predicted best of `algorithms`, or the result of `tune`, and save it to `out` if that is given.

    For rating data, `ranker` makes the lists: `best`, `none` or names. It is `best` unless the algorithm is given.
    """
    check_limits(max_time, max_memory)
    target = None if out is None else output_path("--out", out, data, tuned)
    result = None if tuned is None else read_tuned(tuned)
    if result is not None:
        options["task"] = options.get("task") or result.get("task")
        if options.get("min_rating") is None:
            options["min_rating"] = result.get("min_rating")
    raw = read(data, options.get("columns"))
    adviser = _Adviser(raw, (model, records, learner), max_time, max_memory)
    dataset = _every_row(raw, options)
    measure, rates = measure_for(dataset.task, metric, objective), dataset.task.base == "rating"
    if ranker is not None and not rates:
        raise InputError("--ranker is for rating data; choose this data's ranker with --algorithms")
    if result is None:
        candidates = adviser.order(dataset, options, algorithms, measure)
    else:
        candidates = [
            algorithm_of(result, dataset.task, [] if algorithms is None else choose(dataset.task, algorithms))
        ]
    liked: Dataset | None = None
    if rates and ranker != "none" and (ranker is not None or (algorithms is None and result is None)):
        liked, rankers = _rankers(adviser, options, ranker)

    rows, memory_mb = AllRows.of(raw, dataset), Limits.of(memory_mb=max_memory).memory_mb
    seen = rows.seen.data
    main, passed = fit_first(candidates, seen, None if rates else rows.mask_of(dataset), memory_mb)
    lister = None if rates else main
    if liked is not None:
        lister, passed_rankers = fit_first(rankers, seen, rows.mask_of(liked), memory_mb)
        passed += passed_rankers
    summary = dataset.summary() | {
        "algorithm": main.algorithm,
        "params": main.params,
        "ranker": lister and lister.algorithm,
        "passed_over": passed,
    }
    built = Recommender(rows.users, rows.items, seen, main if rates else None, lister, summary)
    if target is not None:
        built.save(target)
    return built


def _every_row(raw: RawRows, options: DataOptions) -> Dataset:
    """A temporal split would drop the rows that have no time."""
    return from_rows(raw, options | {"split": "random"}, pruned=False)


@dataclass
class _Adviser:
    raw: RawRows
    sources: tuple[Any, ...]
    max_time: float | None
    max_memory: float | None

    @cached_property
    def knowledge(self) -> Knowledge:
        return Knowledge.open(*self.sources)

    def order(self, whole: Dataset, options: DataOptions, choice: Choice, measure: Measure) -> list[Algorithm]:
        """Best first, as `predict` has them. Those that no record knows come last."""
        named = {algorithm.name: algorithm for algorithm in choose(whole.task, choice)}
        if len(named) == 1:
            return list(named.values())
        measured = whole
        with suppress(InputError):  # pruning leaves too little, so the advice is for the data as it is
            measured = from_rows(self.raw, options)
        subject = replace(subject_of(measured, self.knowledge), unpruned=whole.unpruned)
        try:
            advice = advise(self.knowledge, subject, Wishes(measure, named, self.max_time, self.max_memory))
        except UnrecordedError:
            return list(named.values())
        leaders = [advice["pick"], *(entry["algorithm"] for entry in advice["ranking"])]
        for entry in advice["excluded"]:
            named.pop(entry["algorithm"])
            if (entry["score"] > advice["ranking"][0]["score"]) == measure.higher_is_better:
                note(f"Passed over {entry['algorithm']}: {entry['reason']}")
        return [named[name] for name in dict.fromkeys([*leaders, *named])]


def _rankers(adviser: _Adviser, options: DataOptions, choice: Choice) -> tuple[Dataset | None, list[Algorithm]]:
    """The liked rows of rating data, and the algorithms to try on them."""
    as_likes: DataOptions = options | {"task": "ranking"}
    raw = replace(adviser.raw, value_kind="rating")  # whatever the column is called, it was taken for ratings
    try:
        liked = _every_row(raw, as_likes)
    except InputError:
        if choice is not None:
            raise
        note("Too few ratings are above the middle of the scale for a ranker; lists follow the estimated ratings.")
        return None, []
    wanted = None if choice == "best" else choice
    return liked, replace(adviser, raw=raw).order(liked, as_likes, wanted, measure_for(liked.task))
