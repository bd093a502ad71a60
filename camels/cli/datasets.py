from typing import Annotated

from typer import Argument

import camels
from camels.cli import output
from camels.cli.options import AsJson
from camels.progress import note


def command(
    search: Annotated[str | None, Argument(help="Only those whose name, family or domain contains this.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the data sets known by name, with their terms and records."""
    output.emit(camels.datasets(search), as_json, _show)


def _show(report: output.Report) -> None:
    if not report["datasets"]:
        note("No data set matches.")
        return
    rows = (
        [row["name"], ", ".join(row["tasks"]) or "none", row["data"] or "records only", row["terms"] or ""]
        for row in report["datasets"]
    )
    output.table(["data set", "records", "data", "terms"], rows, "<<<<")
    note("`camels predict NAME` answers from the records. `camels evaluate NAME` needs the data.")
