"""Turn an evaluation into a record for others."""

from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

from camels.api.batch import donate_all
from camels.api.evaluate import measure_dataset, require_success
from camels.api.options import Folder, RunOptions, data_options, limits_of, pool_of
from camels.data import catalogue
from camels.errors import InputError
from camels.files import home
from camels.progress import note
from camels.protocol.dataset import Dataset, load
from camels.recommenders.algorithm import Algorithm
from camels.recommenders.portfolio import Choice, choose
from camels.records import store
from camels.records.record import About, make_record
from camels.records.table import OK
from camels.selection.release import open_release

Answer = bool | Callable[[str], bool]  # given beforehand, or a function that puts the question to someone


def donate(
    data: Any,
    algorithms: Choice = None,
    *,
    out: Folder | None = None,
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

    With `batch`, `data` is a manifest of many files.
    """
    about = About(public, name, family, domain, credit, donor)
    folder = home() / "donations" if out is None else Path(out)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"--out {folder} is a file, not a folder")
    if batch:
        return donate_all(Path(data), folder, algorithms, folds, about, options) | {"pull_request": None}
    limits = limits_of(options)
    dataset = load(data, data_options(options))
    wanted = _worth_running(dataset, choose(dataset.task, algorithms), repeat)
    if not wanted:
        return dataset.summary() | {"records": [], "pull_request": None}
    with pool_of(options) as pool:
        features, results = measure_dataset(dataset, wanted, pool, limits, folds)
    require_success(results)
    path = store.write(make_record(dataset, features, results, limits, _from_catalogue(data, about)), folder)
    return dataset.summary() | {"records": [str(path)], "pull_request": None}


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
    named = isinstance(data, str | PathLike) and not Path(data).exists()
    if not named or (entry := catalogue.find(str(data))) is None:
        return about
    return replace(about, public=True, name=entry.name, family=entry.family, domain=entry.domain, credit=entry.credit)
