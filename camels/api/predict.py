"""Rank every algorithm for a data set, offline."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from camels.api.keywords import checked
from camels.api.options import Folder, RunOptions, data_options, limits_of, pool_of
from camels.data import catalogue
from camels.errors import InputError
from camels.features.describe import describe
from camels.features.measures import shape_of
from camels.progress import note
from camels.protocol.dataset import DataOptions, Dataset, load, protocol_for
from camels.protocol.tasks import TASKS
from camels.recommenders.algorithm import Algorithm
from camels.recommenders.portfolio import ALGORITHMS, Choice, choose
from camels.selection.advice import NothingFitsError, Subject, Wishes, advise
from camels.selection.knowledge import Knowledge
from camels.selection.objective import Objective, measure_for


@checked
def predict(
    data: Any,
    algorithms: Choice = None,
    *,
    metric: str | None = None,
    objective: Objective | None = None,
    max_time: float | None = None,
    max_memory: float | None = None,
    confirm: int = 0,
    folds: int | None = None,
    learner: Any = None,
    model: Folder | None = None,
    records: Folder | None = None,
    **options: Unpack[RunOptions],
) -> dict[str, Any]:
    """Every algorithm's score with an 80% interval, its fit time and its memory, best first.

    Data on record is answered from the records. With `confirm`, that many leaders are run on the data.
    """
    if confirm < 0:
        raise InputError("--confirm must be a number of algorithms")
    knowledge, reading = Knowledge.open(model, records, learner), data_options(options)
    dataset, subject = None, None if confirm else _by_name(knowledge, data, reading)
    if subject is None:
        dataset = load(data, reading, download=False)
        subject = subject_of(dataset, knowledge)
    task = TASKS[subject.protocol.task]
    named = None if algorithms is None else {algorithm.name: algorithm for algorithm in choose(task, algorithms)}
    wishes = Wishes(measure_for(task, metric, objective), named, max_time, max_memory)
    try:
        advice = advise(knowledge, subject, wishes)
    except NothingFitsError:
        if confirm or max_memory is not None:
            raise
        advice = advise(knowledge, subject, replace(wishes, max_memory_mb=float("inf")))
        note("No algorithm fits this machine's memory, so all are ranked. Give --max-memory for the one you will use.")
    if dataset is None:
        assert subject.known is not None
        return {"fingerprint": subject.known.datasets[0].fingerprint} | _origin(subject) | advice
    if confirm:
        # A record may name an algorithm whose code is not here.
        at_hand = named.get if named else ALGORITHMS.find
        leaders = list(filter(None, (at_hand(entry["algorithm"]) for entry in advice["ranking"])))[:confirm]
        advice = _confirm(dataset, knowledge, subject, wishes, advice, leaders, folds, options)
    return dataset.summary() | _origin(subject) | advice


def subject_of(dataset: Dataset, knowledge: Knowledge) -> Subject:
    known = knowledge.measured(dataset.protocol, dataset.fingerprint)
    # A private record's features are rounded, and a local one's may be those of an older CaMeLS.
    rows = len(dataset.prepared.data)
    exact = known is not None and known.datasets[0].public and known.features_of(0)["rows"] == rows
    features = known.features_of(0) if known is not None and exact else describe(dataset)
    return Subject(dataset.protocol, features, dataset.unpruned, known)


def _origin(subject: Subject) -> dict[str, Any]:
    listing = None if subject.known is None else subject.known.datasets[0]
    return {"name": listing and listing.name, "reproduced": bool(listing and listing.reproduced)}


def _by_name(knowledge: Knowledge, data: Any, options: DataOptions) -> Subject | None:
    if not isinstance(data, str) or Path(data).exists() or data == "-":
        return None
    asked, entry = options.get("task"), catalogue.find(data)
    data = entry.name if entry else data
    known = knowledge.named(
        data, [protocol_for(task, options) for task in ([asked] if asked else ["rating", "ranking"])]
    )
    if known is None:
        return None
    return Subject(known.protocol, known.features_of(0), shape_of(known.features_of(0)), known)


def _confirm(
    dataset: Dataset,
    knowledge: Knowledge,
    subject: Subject,
    wishes: Wishes,
    advice: dict[str, Any],
    leaders: list[Algorithm],
    folds: int | None,
    options: RunOptions,
) -> dict[str, Any]:
    """The leaders in their measured order, then the others, now on the level that the measurements show."""
    from camels.api.evaluate import require_success
    from camels.evaluation.runner import run_algorithms
    from camels.records import store
    from camels.records.record import About, make_record

    limits = limits_of(options)
    with pool_of(options) as pool:
        results = run_algorithms(dataset, leaders, pool, limits, folds)
    require_success(results)
    record = make_record(dataset, subject.features, results, limits, About(), exact=True)
    store.write(record, store.local_folder())
    known = knowledge.measured(dataset.protocol, dataset.fingerprint, fresh=[record])
    after = advise(knowledge, replace(subject, known=known), wishes)
    ran = {result["algorithm"] for result in results if result["status"] == "ok"}
    ranking = sorted(after["ranking"], key=lambda entry: entry["algorithm"] not in ran)
    confirmed = [entry for entry in ranking if entry["algorithm"] in ran]
    tied = after["tied"] if ran.issuperset(after["tied"]) else []
    failed = {result["algorithm"]: result["status"] for result in results if result["status"] != "ok"}
    pick = tied[0] if tied else ranking[0]["algorithm"]
    return after | {
        "source": advice["source"],
        "ranking": ranking,
        "confirmed": confirmed,
        "failed": failed,
        "tied": tied,
        "pick": pick,
    }
