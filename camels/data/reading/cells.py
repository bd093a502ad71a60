"""What a cell of text looks like."""

import re
from collections.abc import Callable
from datetime import date

MISSING = frozenset(["", "-", "--", "?", "na", "n/a", "nan", "nat", "null", "none", "<na>", "\\n", "\u2013", "\u2014"])
SHEET_ERRORS = frozenset(["#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"])
_NUMBER = re.compile(r"[-+\u2212]?(\d{1,3}( \d{3})+([.,]\d+)?|\d[\d.,'\u00a0\u202f]*|[.,]\d+)([eE][-+]?\d+)?")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATES = (
    r"\d{1,4}([-/.])\d{1,2}\1\d{2,4}(\D|$)",
    r"\d{4}([-/.年년]) ?\d{1,2}[-/.月월] ?\d{1,2}(\D|$)",
    r"\d\d?\.? \d\d?[.,] \d{4}|\d{8}t\d{4}",
    rf"(\w+,? )?\d\w*[-/. ]+{_MONTH}[-/., ]+\d\d",
    rf"(\w+,? )?{_MONTH}[-/. ]+\d\w*[-/, ]+\d\d",
)


def as_text(cell: object) -> str:
    """A cell of a sheet, a frame or a JSON record as a text file would hold it."""
    if isinstance(cell, str):
        return cell
    if cell is None:
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return cell.isoformat() if isinstance(cell, date) else str(cell)


def is_missing(cell: str) -> bool:
    cell = cell.strip().lower()
    return cell in MISSING or cell in SHEET_ERRORS


def is_date(cell: str) -> bool:
    cell = cell.strip()[:60]
    return not cell.replace(".", "", 1).isdigit() and any(re.match(form, cell.lower()) for form in _DATES)


def is_numeric(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()))


def magnitude(cell: str) -> float:
    """The rough size of a number, whichever its decimal mark; 0 for anything else."""
    try:
        return abs(float(cell.replace(",", ".")))
    except ValueError:
        return 0


def is_moment(cell: str) -> bool:
    """A date, or a number as large as a Unix time."""
    return magnitude(cell) >= 1e8 or is_date(cell)


def mostly(test: Callable[[str], bool], cells: list[str]) -> bool:
    """Whether most filled cells pass, so that one typo does not change what a column is taken for."""
    filled = [cell for cell in cells[:: len(cells) // 100 + 1] if not is_missing(cell)]
    filled = filled or [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(map(test, filled)) > len(filled)


def is_blank(cells: list[str]) -> bool:
    return all(map(is_missing, cells))
