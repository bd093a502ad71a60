import camels
from camels.cli import output
from camels.cli.options import AsJson, TaskName
from camels.errors import install_line
from camels.progress import note


def command(task: TaskName = None, as_json: AsJson = False) -> None:
    """List the algorithms."""
    output.emit(camels.algorithms(task), as_json, _show)


def _show(report: output.Report) -> None:
    entries = report["algorithms"]
    rows = (
        [entry["algorithm"], ", ".join(entry["tasks"]), ", ".join(entry["sets"]), entry["summary"]] for entry in entries
    )
    output.table(["algorithm", "task", "sets", "what it is"], rows, "<<<<")
    if not all(entry["installed"] for entry in entries):
        note(f"To run them, {install_line('recommenders')}")
