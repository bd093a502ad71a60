"""Results as people read them."""

import json
import os
import shlex
import subprocess
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from camels.progress import note, printable

Report = dict[str, Any]


def emit(report: Report, as_json: bool, show: Callable[[Report], None]) -> None:
    if as_json:
        print(json.dumps(report, allow_nan=False))
    else:
        show(report)


def say(text: str = "") -> None:
    print(printable(text))


def table(header: Sequence[str], rows: Iterable[Sequence[Any]], align: str) -> None:
    """`align` has < or > for each column."""
    cells = [[printable(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(row, align, widths, strict=True)).rstrip())


def score(value: float | None) -> str:
    return "" if value is None else f"{value:.4f}" if abs(value) < 100 else f"{value:,.1f}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    for unit, size in (("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.1f} s" if seconds >= 0.1 else "<0.1 s"


def size(megabytes: float | None) -> str:
    return "" if megabytes is None else f"{megabytes / 1024:,.1f} GB" if megabytes >= 1024 else f"{megabytes:.0f} MB"


def what_was_read(report: Report) -> str:
    columns = ", ".join(f"{role} = {column}" for role, column in report["columns"].items())
    dropped = ", ".join(f"{rows:,} ({reason})" for reason, rows in report["dropped"].items()) or "none"
    return (
        f"Read {report['rows_read']:,} rows ({columns}); dropped {dropped}; kept {report['rows']:,} rows, "
        f"{report['users']:,} users ({report['user_share']:.0%} of all) and {report['items']:,} items. "
        f"Task: {report['task']} ({report['task_reason']})."
    )


def note_what_was_read(report: Report) -> None:
    if "rows_read" in report:
        note(what_was_read(report))


def command_line(*words: str) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
