"""The records, for research."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from camels.api.keywords import checked
from camels.api.options import Folder
from camels.api.outputs import output_folder
from camels.errors import InputError
from camels.protocol.metrics import METRICS
from camels.protocol.tasks import TASKS
from camels.publishing.aslib import write_scenario
from camels.publishing.tidy import Tables, tidy, write_frame
from camels.records.schema import clone_records
from camels.records.store import read_donations
from camels.records.table import ScoreTable, without_samples
from camels.selection.release import MANIFEST, open_release
from camels.selection.trust import trusted_tables

FORMATS = ("parquet", "csv", "aslib")


@checked
def load_records(source: Folder | None = None) -> Tables:
    """The frames `datasets`, `features`, `runs`, `scores` and `folds`.

    `source` is a clone, a folder of records or a release; by default the clone in the working folder, or else the
    newest release on this machine.
    """
    return tidy(score_tables(source))


@checked
def export(
    out: Folder, records: Folder | None = None, *, format: str | Iterable[str] = FORMATS, metric: str | None = None
) -> dict[str, Any]:
    """Write the frames of `load_records(records)` into `out`, and an ASlib scenario of `metric` for each protocol."""
    formats = [name.strip().lower() for name in (format.split(",") if isinstance(format, str) else format)]
    if not formats or not set(formats) <= set(FORMATS):
        raise InputError(f"--format takes {', '.join(FORMATS)}, or several joined by commas")
    folder, tables = output_folder(out), score_tables(records)
    scenarios = _scenarios(without_samples(tables), metric) if "aslib" in formats else []
    files = []
    if suffixes := sorted(set(formats) - {"aslib"}):
        for name, frame in tidy(tables)._asdict().items():
            for suffix in suffixes:
                files.append(folder / f"{name}.{suffix}")
                write_frame(frame, files[-1])
    files += [write_scenario(table, name, folder / "aslib") for table, name in scenarios]
    return {"out": str(out), "files": list(map(str, files)), "datasets": sum(map(len, tables))}


def score_tables(source: Folder | None) -> list[ScoreTable]:
    folder = Path(source or "")
    if cloned := clone_records(folder):
        folder = cloned
    elif source is None or (folder / MANIFEST).is_file():
        return open_release(source).tables()
    if not (tables := trusted_tables(read_donations(folder))):
        raise InputError(f"{folder} holds no records")
    return tables


def _scenarios(tables: list[ScoreTable], metric: str | None) -> list[tuple[ScoreTable, str]]:
    asked = metric and METRICS[metric].name
    wanted = [(table, asked or getattr(TASKS.find(table.protocol.task), "metric", "")) for table in tables]
    found = [(table, name) for table, name in wanted if name in table.metrics]
    if asked and not found:
        raise InputError(f"no record has {asked}")
    return found
