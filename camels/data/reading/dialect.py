"""How a text file separates its fields."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from camels.data.reading.header import MAX_TITLE_ROWS, is_comment, is_rule, names_both_ids, usual_width
from camels.data.reading.limits import MAX_LINE_BYTES
from camels.data.reading.settings import Settings

CANDIDATES = ("\t", "::", ";", "|", ",", "\x01", " ")  # by preference
UNIT_SEPARATOR = "\x1f"
SPACE = ord(" ")
_SPACED_DECIMAL = re.compile(r"[^,]*\S\s+[^,\s]+\s+-?\d+,\d+(\s[^,]*)?")


@dataclass(frozen=True)
class Dialect:
    separator: str  # a space stands for any run of spaces and tabs
    quotes: str = "yes"
    padded: bool = False  # a space between the separator and an opening quote

    @property
    def delimiter(self) -> str:
        """The one character that separates fields once the text is `simplified`."""
        return self.separator if len(self.separator) == 1 else UNIT_SEPARATOR

    def unquoted(self, text: bytes) -> bytes:
        """The changes that decide where quoted fields are."""
        if self.quotes == "drop":
            return text.replace(b'"', b"")
        return text.replace(self.separator.encode() + b' "', self.separator.encode() + b'"') if self.padded else text

    def simplified(self, text: bytes) -> bytes:
        """Whole lines, as a CSV parser can take them. Every line keeps its number."""
        if self.separator == " ":
            return _squeezed(text)
        return text if len(self.separator) == 1 else text.replace(self.separator.encode(), UNIT_SEPARATOR.encode())

    def records(self, simplified: bytes) -> Iterator[tuple[int, list[str]]]:
        """Each record, with the number of lines before it. Slow: for the head of a file, and to place a fault."""
        csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_LINE_BYTES))
        lines = io.StringIO(simplified.decode(errors="replace"), newline="")
        quoting = csv.QUOTE_MINIMAL if self.quotes == "yes" else csv.QUOTE_NONE
        reader = csv.reader(lines, delimiter=self.delimiter, quoting=quoting)  # type: ignore[arg-type]
        before = 0
        for row in reader:
            yield before, row
            before = reader.line_num


def find_dialect(head: bytes, settings: Settings) -> Dialect:
    """The separator that gives a known header, else the one that splits the most lines alike."""
    declared = re.match(rb'"?sep=([\t -~])"?\r?\n', head)
    given = settings.separator or (declared and declared[1].decode())
    lines = b"".join(head.splitlines(keepends=True)[settings.skip or 0 :][: 2 * MAX_TITLE_ROWS])
    separators = [given] if given else [sign for sign in CANDIDATES if sign.encode() in lines] or [","]
    dialects = [Dialect(sign, settings.quotes or "yes", f'{sign} "'.encode() in head) for sign in separators]
    return max(dialects, key=lambda dialect: _merit(dialect, lines, settings))


def _merit(dialect: Dialect, lines: bytes, settings: Settings) -> tuple[int, bool, bool, int]:
    records = dialect.records(dialect.simplified(dialect.unquoted(lines)))
    rows = [row for _, row in records if not is_rule(row)]
    data = [row for row in rows if not is_comment(row)] or rows
    data = data[len(data) // 2 :] if len(data) > 10 else data  # clear of any titles
    width = usual_width(data)
    alike = sum(len(row) == width for row in data) / len(data) if width > 1 else 0
    pairs = [",".join(row)[:200] for row in data if len(row) == 2]
    if dialect.separator == "," and width == 2 and all(map(_SPACED_DECIMAL.fullmatch, pairs)):
        alike = 0  # the commas of "7 12 3,5"
    named = alike > 0 and any(names_both_ids(row, settings) for row in rows[:MAX_TITLE_ROWS])
    if dialect.separator == " ":  # part of many ids and names, so it loses to any separator that does as well
        return int(named and alike > 0.8), False, alike > 0.5, 0
    return 2 * named, alike > 0.8, alike >= 0.5, width if alike else -1


def _squeezed(text: bytes) -> bytes:
    letters = np.frombuffer(b"\n" + text.replace(b"\t", b" ") + b"\n", np.uint8)
    for neighbours, here in ((slice(None, -1), slice(1, None)), (slice(1, None), slice(None, -1))):
        spare = np.zeros(len(letters), bool)
        spare[here] = (letters[here] == SPACE) & (letters[neighbours] <= SPACE)
        letters = letters[~spare] if spare.any() else letters
    return letters[1:-1].tobytes()
