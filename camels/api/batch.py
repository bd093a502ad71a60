"""Donating every data set of a manifest, in a run that can be stopped and taken up again."""

import csv
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from camels.api.evaluate import measure_dataset, require_success
from camels.api.options import RunOptions, data_options, limits_of, pool_of
from camels.errors import CamelsError, InputError
from camels.evaluation.jobs import Pool
from camels.evaluation.limits import Limits, Result
from camels.features import describe
from camels.progress import note
from camels.protocol.dataset import Dataset, load
from camels.protocol.splits import fold_count
from camels.recommenders.portfolio import Choice, choose
from camels.records import store
from camels.records.checks import require_sound
from camels.records.record import About, Record, make_record, record_path
from camels.rounding import significant

TEXT_COLUMNS = ("name", "family", "domain", "credit", "sample_of")


class Listed(NamedTuple):
    path: Path
    task: str | None
    folds: int | None
    about: About


def read_manifest(manifest: Path, about: About) -> list[Listed]:
    """A CSV with the column `file`, and any of `task`, `folds` and TEXT_COLUMNS."""
    try:
        text = manifest.read_text(encoding="utf-8-sig")
        separator = max(",;\t", key=text.partition("\n")[0].count)
        lines = csv.DictReader(text.splitlines(keepends=True), delimiter=separator)
        rows = [{key.strip().lower(): value.strip() for key, value in line.items() if key and value} for line in lines]
        return [
            Listed(
                manifest.parent / row["file"],
                row.get("task"),
                int(row["folds"]) if "folds" in row else None,
                replace(about, **{key: row[key] for key in TEXT_COLUMNS if key in row}),  # type: ignore[arg-type]
            )
            for row in rows
            if row
        ]
    except KeyError:
        raise InputError(f"{manifest} needs a column `file`, filled in on every row") from None
    except (OSError, ValueError, csv.Error) as error:
        raise InputError(f"cannot read the manifest {manifest}: {error}") from None


def donate_all(
    listed: list[Listed], folder: Path, algorithms: Choice, folds: int | None, options: RunOptions
) -> dict[str, Any]:
    limits = limits_of(options)
    paths, problems = [], []
    with pool_of(options) as pool:
        for number, entry in enumerate(listed, 1):
            note(f"[{number}/{len(listed)}] {entry.path.name} {entry.task or ''}")
            try:
                dataset = load(entry.path, data_options(options) | ({"task": entry.task} if entry.task else {}))
                paths.append(
                    str(_complete(dataset, entry.about, folder, algorithms, entry.folds or folds, pool, limits))
                )
            except CamelsError as error:
                note(f"  skipped: {error}")
                problems.append({"file": str(entry.path), "message": str(error)})
    if not paths:
        raise CamelsError("no data set of the manifest gave a record")
    return {"records": paths, "problems": problems}


def _complete(
    dataset: Dataset, about: About, folder: Path, algorithms: Choice, folds: int | None, pool: Pool, limits: Limits
) -> Path:
    """Write the data set's record. One that an earlier run left lends its results, and gives way if anything is new."""
    wanted = choose(dataset.task, algorithms)
    blank = make_record(dataset, {}, [], limits, about)
    earlier = [
        record
        for record in store.records_of(folder, dataset.fingerprint, dataset.protocol)
        if _maker(record) == _maker(blank)
    ]
    kept = {result["algorithm"]: _retimed(result, record, blank) for record in earlier for result in record["results"]}
    enough = fold_count(len(dataset.prepared.data), dataset.protocol, folds)

    def settled(result: Result) -> bool:
        return {
            "ok": result.get("folds", 0) >= enough,
            "timeout": result.get("fit_seconds", 0) >= limits.seconds,
            "memout": result.get("memory_mb", 0) >= int(limits.memory_mb),
        }.get(result["status"], result["status"] == "not_applicable")

    missing = [
        algorithm
        for algorithm in wanted
        if not ((result := kept.get(algorithm.name)) and result["settings"] == algorithm.settings and settled(result))
    ]
    if not missing and len(earlier) == 1 and earlier[0]["features"]["version"] == describe.VERSION:
        return folder / record_path(earlier[0])
    features, results = measure_dataset(dataset, missing, pool, limits, folds)
    for result in results:
        if result["status"] != "ok":
            note(f"  {result['algorithm']}: {result['status']} ({result['message']})")
        if result["status"] == "ok" or kept.get(result["algorithm"], result)["status"] != "ok":
            kept[result["algorithm"]] = result
    require_success(list(kept.values()))
    path = store.write(require_sound(make_record(dataset, features, list(kept.values()), limits, about)), folder)
    for outdated in {folder / record_path(record) for record in earlier} - {path}:
        outdated.unlink(missing_ok=True)
    return path


def _maker(record: Record) -> tuple[Any, ...]:
    """One machine's calibration varies, as do the cores that a run is given, so neither is a sign of another hand."""
    return record["dataset"], record.get("donor"), record["machine"] | {"calibration_seconds": None, "cores": None}


def _retimed(result: Result, old: Record, new: Record) -> Result:
    ratio = new["machine"]["calibration_seconds"] / old["machine"]["calibration_seconds"]
    times = ("fit_seconds", "score_seconds") if result["status"] == "ok" else ()
    return result | {name: significant(result[name] * ratio, 3) for name in times}
