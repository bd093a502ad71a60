"""Train on the records and write what `predict` reads."""

from pathlib import Path
from typing import Any

from camels.api.options import Folder
from camels.errors import InputError
from camels.records.merge import build_tables
from camels.records.store import read_donations
from camels.selection.benchmark import benchmark_report
from camels.selection.learners import LEARNERS
from camels.selection.model import Model
from camels.selection.release import write_release


def release(
    out: Folder, records: Folder = "records", *, learner: str = "camels", benchmark: bool = True
) -> dict[str, Any]:
    """Write a model and a score table for each protocol into `out`, with the benchmark's report.

    Another `learner` than ours is stored by name, and `predict` trains it from the score table.
    """
    chosen = LEARNERS[learner].name
    donations = read_donations(Path(records))
    if not donations:
        raise InputError(f"{records} holds no records")
    tables = build_tables(donations)
    details = {
        "records": len(donations),
        "learner": chosen,
        "benchmark": benchmark_report(tables) if benchmark else None,
    }
    write_release(Path(out), [(table, Model.fit(table)) for table in tables], details)
    return {"out": str(out), "records": len(donations), "datasets": sum(map(len, tables))}
