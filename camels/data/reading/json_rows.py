"""JSON Lines, and JSON arrays of records."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import json as arrow_json

from camels.data.reading.arrays import from_texts, whole
from camels.data.reading.cells import as_text
from camels.data.reading.grid import from_grid, from_rows
from camels.data.reading.header import NO_ROWS, names_both_ids
from camels.data.reading.limits import check_memory, check_width
from camels.data.reading.lines import NOT_UTF8, Piece, Text, pieces
from camels.data.reading.settings import Settings
from camels.data.reading.table import SAMPLE_ROWS, Block, Table
from camels.errors import InputError

MEMORY_PER_BYTE = 12  # of a document, once it is Python objects
MAX_BRACKETS = 500  # on one line, for Arrow's parser, which recurses without a limit
_COMMENTS = rb"(?:\s*+(?://|#|```)[^\n]*+\n)*+\s*+"
_START = re.compile(_COMMENTS + rb'(\{\s*["}]|\[\s*[\[{\]]|\[[-\d"][^\n\]]*,[^\n]*\]\s*\n)')
_TYPES = {int: pa.int64(), float: pa.float64(), str: pa.string()}


def is_json(head: bytes) -> bool:
    return bool(_START.match(head))


def open_json(text: Text, settings: Settings) -> Table:
    start = _START.match(text.head)
    assert start
    first = None
    with suppress(ValueError):
        first = json.loads(text.head[start.start(1) :].partition(b"\n")[0].rstrip(b", \r"))
    if isinstance(first, dict) and not _wrapped(first):
        return _open_lines(text)
    if isinstance(first, list) and first and not isinstance(first[0], list | dict):
        records = [record for piece in pieces(text) for _, record in _records(piece, list)]
    else:
        records = _document(text, start.start(1))
    if all(isinstance(record, list) for record in records):
        width = max(map(len, records), default=0)
        check_width(width)
        return from_grid(records, width, settings, "record")
    if stray := next((place for place, record in enumerate(records, 1) if not isinstance(record, dict)), None):
        raise InputError(f"record {stray} is not a JSON object")
    names = _keys(records)
    return from_rows(names, records, len(names), lambda record, column: record.get(names[column]), "record")


def _wrapped(document: dict[str, Any]) -> list[Any] | None:
    """The records of a document such as {"ratings": [...]}."""
    lists = [value for value in document.values() if isinstance(value, list) and value and isinstance(value[0], dict)]
    return lists[0] if len(lists) == 1 and not names_both_ids(list(document), Settings()) else None


def _document(text: Text, start: int) -> list[Any]:
    content = bytearray()
    for part in text.parts():
        content += part
        check_memory(MEMORY_PER_BYTE * len(content) / (text.share() or 1), "this JSON document (JSON Lines needs less)")
    try:
        document = json.loads(content[start:].decode().rstrip().removesuffix("```"))
    except json.JSONDecodeError as error:
        line = error.lineno + content.count(b"\n", 0, start)
        raise InputError(f"line {line} is not valid JSON: {error.msg}") from None
    records = _wrapped(document) if isinstance(document, dict) else document
    if records is None:
        raise InputError('its JSON is not a list of records such as {"user": 1, "item": 2, "rating": 5}')
    return records


def _keys(records: list[dict[str, Any]]) -> list[str]:
    if not records:
        raise InputError(NO_ROWS)
    keys = list(dict.fromkeys(key for record in records for key in record))
    check_width(len(keys))
    return keys


def _records(piece: Piece, kind: type = dict) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(piece.text.split(b"\n"), piece.line):
        line = line.strip().removesuffix(b",")
        if not line or line.startswith((b"//", b"#", b"```")):
            continue
        try:
            record = json.loads(line.decode())
        except UnicodeDecodeError:
            raise InputError(f"line {number} {NOT_UTF8}") from None
        except ValueError as error:
            raise InputError(f"line {number} is not valid JSON: {getattr(error, 'msg', error)}") from None
        if not isinstance(record, kind):
            raise InputError(f"line {number} is not a record like the first")
        yield number, record


def _open_lines(text: Text) -> Table:
    rest = pieces(text)
    first = next(rest)
    records = [record for _, record in islice(_records(first), 5 * SAMPLE_ROWS)]
    names = _keys(records)
    sample = [[as_text(record.get(name)) for record in records[:SAMPLE_ROWS]] for name in names]

    def jobs(slots: dict[str, int]) -> Iterator[Callable[[], Block]]:
        fields = []
        for slot, column in slots.items():
            kinds = {type(record.get(names[column])) for record in records}
            kind = str if str in kinds else int if slot in ("user", "item") else float
            fields.append((names[column], _TYPES[kind]))
        return (partial(_parse, piece, pa.schema(fields)) for piece in chain([first], rest))

    return Table(names, sample, jobs)


def _parse(piece: Piece, schema: pa.Schema) -> Block:
    def place(row: int) -> str:
        return f"line {next(islice(_records(piece), row, None))[0]}"

    if _is_shallow(piece.text):
        with suppress(pa.ArrowInvalid):  # types that change from line to line, or lines that are not JSON
            reading = arrow_json.ReadOptions(use_threads=False, block_size=len(piece.text) + 1)
            parsing = arrow_json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore")
            table = arrow_json.read_json(pa.BufferReader(piece.text), reading, parsing)
            table.validate(full=True)
            return Block([whole(column) for column in table.columns], place, piece.share)
    records = [record for _, record in _records(piece)]
    columns = [from_texts([as_text(record.get(name)) for record in records]) for name in schema.names]
    return Block(columns, place, piece.share)


def _is_shallow(text: bytes) -> bool:
    letters = np.frombuffer(text, np.uint8)
    brackets = np.flatnonzero(letters | 0x20 == ord("{"))  # [ and { differ in one bit
    line_ends = np.searchsorted(brackets, np.flatnonzero(letters == ord("\n")))
    return bool(np.diff(line_ends, prepend=0).max() <= MAX_BRACKETS)
