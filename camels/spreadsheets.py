"""Keeping people's text from running as a formula when a CSV file is opened in a spreadsheet."""

import re
from typing import Any

# Anything that starts like a formula, but for a plain negative number.
FORMULA = re.compile(r"(?!-\d+(\.\d+)?\Z)'*\s*[=+\-@]")


def as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell
