"""Turn an evaluation into a record for others."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Unpack

from camels.api.batch import donate_all, read_manifest
from camels.api.evaluate import measure_dataset, require_success
from camels.api.keywords import checked
from camels.api.options import Folder, RunOptions, data_options, limits_of, pool_of
from camels.api.outputs import output_folder
from camels.data.reading.read import catalogue_entry
from camels.errors import InputError
from camels.files import home
from camels.progress import note
from camels.protocol.dataset import Dataset, load
from camels.publishing.courier import Answer, Courier
from camels.recommenders.algorithm import Algorithm
from camels.recommenders.portfolio import Choice, choose
from camels.records import store
from camels.records.checks import require_sound
from camels.records.record import About, make_record
from camels.records.schema import schema_faults
from camels.records.table import OK
from camels.selection.release import open_release


@checked
def donate(
    data: Any,
    algorithms: Choice = None,
    *,
    out: Folder | None = None,
    open_pr: bool = False,
    repo: str | None = None,
    yes: Answer = False,
    batch: bool = False,
    repeat: Answer = False,
    folds: int | None = None,
    public: bool = False,
    name: str | None = None,
    family: str | None = None,
    domain: str | None = None,
    credit: str | None = None,
    donor: str | None = None,
    **options: Unpack[RunOptions],
) -> dict[str, Any]:
    """Evaluate what the records lack, or with `repeat` everything, and write a record under `out`.

    With `open_pr`, show what would become public and, if `yes`, propose it to `repo` in a pull request.
    With `batch`, `data` is a manifest of many files.
    """
    texts = (text.strip() or None if isinstance(text, str) else text for text in (name, family, domain, credit, donor))
    about = About(public, *texts)
    folder = output_folder(home() / "donations" if out is None else out)
    if repo is not None and not open_pr:
        raise InputError("--repo names where --open-pr sends the record; add --open-pr")
    _check(about, "--")
    listed = read_manifest(Path(data), about) if batch else []
    for entry in listed:
        _check(entry.about, f"{data}, at {entry.path.name}: ")
    courier = Courier.prepare(repo, len(listed)) if open_pr else None
    if batch:
        report = donate_all(listed, folder, algorithms, folds, options)
    else:
        report = _donate_one(data, folder, algorithms, folds, _from_catalogue(data, about), repeat, courier, options)
    if courier is None or not report["records"]:
        return report | {"pull_request": None}
    return report | courier.deliver(list(map(Path, report["records"])), yes)


def _check(about: About, where: str) -> None:
    """Before any evaluation, which can take hours."""
    said = {key: value for key, value in asdict(about).items() if value is not None}
    faults = schema_faults(said.pop("donor"), "donor") if "donor" in said else []
    for field, message in faults + schema_faults(said, "dataset"):
        raise InputError(f"{where}{field.rpartition('.')[2]}: {message}")


def _donate_one(
    data: Any,
    folder: Path,
    algorithms: Choice,
    folds: int | None,
    about: About,
    repeat: Answer,
    courier: Courier | None,
    options: RunOptions,
) -> dict[str, Any]:
    limits = limits_of(options)
    dataset = load(data, data_options(options))
    chosen = choose(dataset.task, algorithms)
    wanted = _worth_running(dataset, chosen if courier is None else courier.sendable(dataset.task, chosen), repeat)
    if not wanted:
        return dataset.summary() | {"records": []}
    folder.mkdir(parents=True, exist_ok=True)
    with pool_of(options) as pool:
        features, results = measure_dataset(dataset, wanted, pool, limits, folds)
    require_success(results)
    record = require_sound(make_record(dataset, features, results, limits, about))
    return dataset.summary() | {"records": [str(store.write(record, folder))]}


def _worth_running(dataset: Dataset, algorithms: list[Algorithm], repeat: Answer) -> list[Algorithm]:
    known = open_release().find(dataset.protocol, dataset.fingerprint)
    if known is None:
        return algorithms
    scored = {name for name, status in zip(known.algorithms, known.status[0], strict=True) if status == OK}
    missing = [algorithm for algorithm in algorithms if algorithm.name not in scored]
    done = len(algorithms) - len(missing)
    note(f"This data is on record as {known.datasets[0].label}, with {done} of these {len(algorithms)} algorithms.")
    if done and (repeat("Run those again, as a check?") if callable(repeat) else repeat):
        return algorithms
    if not missing:
        note("Nothing is missing. To donate a repeat, add --repeat.")
    return missing


def _from_catalogue(data: Any, about: About) -> About:
    if (entry := catalogue_entry(data)) is None:
        return about
    return replace(about, public=True, name=entry.name, family=entry.family, domain=entry.domain, credit=entry.credit)
