"""CSV, TSV and their kin, parsed piece by piece by Arrow."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
import pyarrow as pa
from pyarrow import csv

from camels.data.reading.arrays import whole
from camels.data.reading.dialect import Dialect, find_dialect
from camels.data.reading.header import MAX_TITLE_ROWS, find_start, is_comment, is_rule
from camels.data.reading.limits import MAX_COLUMNS, MAX_LINE_BYTES, check_width
from camels.data.reading.lines import NOT_UTF8, QUOTE, Piece, Text, long_line, pieces
from camels.data.reading.settings import Settings
from camels.data.reading.table import SAMPLE_ROWS, Block, Table, shown
from camels.errors import InputError

ZERO = ord("0")
_WHOLE_IDS = re.compile(r"( *(0|[1-9][0-9]{0,17})? *\n)*+")
_PLAIN_NUMBERS = re.compile(r"([-+0-9.eE ]*\n)*+")


def open_delimited(text: Text, settings: Settings) -> Table:
    lines = _first_lines(text.head, (settings.skip or 0) + MAX_TITLE_ROWS + SAMPLE_ROWS)
    dialect = find_dialect(b"".join(lines), settings)
    records = list(dialect.records(dialect.simplified(dialect.unquoted(b"".join(lines)))))
    start = find_start([row for _, row in records], settings)
    skipped = records[start.first][0]
    header = b"" if start.header is None else lines[records[start.header][0]].rstrip(b"\r\n")
    parser = _Parser(dialect, len(start.sample), header)
    semicolons = dialect.separator == ";"

    def jobs(slots: dict[str, int]) -> Iterator[Callable[[], Block]]:
        types = {column: _likely_type(slot, start.sample[column]) for slot, column in slots.items()}
        if "value" in slots and (settings.decimal == "comma" or (semicolons and settings.decimal is None)):
            types[slots["value"]] = pa.string()
        head = dialect.unquoted(text.head[sum(map(len, lines[:skipped])) :])
        body = Text(head, map(dialect.unquoted, text.rest), text.share)
        quoted_by = dialect.separator.encode() if dialect.quotes == "yes" else None
        return (partial(parser.parse, piece, types) for piece in pieces(body, skipped + 1, quoted_by))

    return Table(start.names, start.sample, jobs, semicolons=semicolons)


def _first_lines(head: bytes, count: int) -> list[bytes]:
    lines = head[: 64 * count].splitlines(keepends=True)
    if len(lines) <= count:
        lines = head.splitlines(keepends=True)
    lines = lines[:count]
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE_BYTES:
            raise long_line(number)
        if len(line) > MAX_COLUMNS and b'"' not in line:
            check_width(max(line.count(sign) for sign in b",;\t|") + 1)
    return lines


def _likely_type(slot: str, cells: list[str]) -> pa.DataType:
    """Numbers are much faster to parse as such. A piece that turns out otherwise is parsed again as text."""
    column = "\n".join(cells) + "\n"
    if slot in ("user", "item"):
        return pa.uint64() if _WHOLE_IDS.fullmatch(column) else pa.string()
    if _WHOLE_IDS.fullmatch(column) and slot == "time":
        return pa.int64()
    return pa.float64() if _PLAIN_NUMBERS.fullmatch(column) and not re.search(r"\d-|\..*\.", column) else pa.string()


@dataclass(frozen=True)
class _Parser:
    dialect: Dialect
    width: int
    header: bytes

    def parse(self, piece: Piece, types: dict[int, pa.DataType]) -> Block:
        text = piece.text
        if pa.uint64() in types.values() and self._has_padded_number(text):
            types = {column: pa.string() if kind == pa.uint64() else kind for column, kind in types.items()}
        columns = None
        if set(types.values()) != {pa.string()}:
            with suppress(pa.ArrowInvalid):
                columns = self._columns(self.dialect.simplified(text), types, lenient=False)
        if columns is None:
            text = self._without_headers(text)
            columns = self._columns_as_text(self.dialect.simplified(text), list(types), piece.line)
        return Block(columns, partial(self._place, text, piece.line), piece.share)

    def _has_padded_number(self, text: bytes) -> bool:
        """Whether a field starts like 007 or 0x7, which as a number would become the id 7."""
        letters = np.frombuffer(b"\n" + text + b"\n", np.uint8)
        before, after, separator = letters[:-2], letters[2:], self.dialect.separator.encode()
        starts = (before <= QUOTE) | (before == separator[-1])
        return b"+" in text or bool(
            (starts & (letters[1:-1] == ZERO) & (after >= ZERO) & (after != separator[0])).any()
        )

    def _without_headers(self, text: bytes) -> bytes:
        """Files that were joined repeat their header."""
        if not self.header or self.header not in text:
            return text
        return re.sub(rb"(?m)^(\xef\xbb\xbf)?" + re.escape(self.dialect.unquoted(self.header)) + rb"\r?$", b"", text)

    def _columns(self, text: bytes, types: dict[int, pa.DataType], lenient: bool) -> list[pa.Array]:
        table = csv.read_csv(
            pa.BufferReader(text),
            csv.ReadOptions(
                use_threads=False, block_size=len(text) + 1, column_names=list(map(str, range(self.width)))
            ),
            csv.ParseOptions(
                delimiter=self.dialect.delimiter,
                quote_char='"' if self.dialect.quotes == "yes" else False,
                newlines_in_values=True,
                invalid_row_handler=self._judge if lenient else None,
            ),
            csv.ConvertOptions(
                column_types={str(column): kind for column, kind in types.items()},
                include_columns=list(map(str, types)),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
        return [whole(column) for column in table.columns]

    def _columns_as_text(self, text: bytes, columns: list[int], line: int) -> list[pa.Array]:
        try:
            text.decode()
        except UnicodeDecodeError as error:
            line += text.count(b"\n", 0, error.start)
            with suppress(pa.ArrowInvalid):  # it does no harm in a column that is not used
                return self._columns(text, dict.fromkeys(columns, pa.string()), lenient=False)
            raise InputError(f"line {line} {NOT_UTF8}") from None
        try:
            return self._columns(text, dict.fromkeys(columns, pa.string()), lenient=True)
        except pa.ArrowInvalid:
            for before, row in self.dialect.records(text):
                if len(row) != self.width and not _is_filler(row):
                    found = shown(self.dialect.separator.join(row))
                    raise InputError(
                        f"line {line + before} has {len(row)} fields where {self.width} are expected: {found}; "
                        "mend it, and put quotes around any value that holds the separator"
                    ) from None
            raise

    def _judge(self, row: csv.InvalidRow) -> str:
        return "skip" if _is_filler(row.text.split(self.dialect.delimiter)) else "error"

    def _place(self, text: bytes, line: int, row: int) -> str:
        records = self.dialect.records(self.dialect.simplified(text))
        befores = (before for before, cells in records if len(cells) == self.width)
        return f"line {line + next(islice(befores, row, None), 0)}"


def _is_filler(row: list[str]) -> bool:
    """A line that holds no data: blank, a rule, a comment, an end-of-file mark or a database's count of rows."""
    line = " ".join(row).strip()
    comment = bool(row) and is_comment(row) and not re.match(r"#\w", line)
    return is_rule(row) or comment or bool(re.fullmatch(r"\x1a|\(\d+ rows?( affected)?\)", line))
