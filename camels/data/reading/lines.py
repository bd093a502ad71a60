"""Text in pieces that end where a record ends."""

import io
import json
from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from camels.data.reading.limits import MAX_LINE_BYTES, size_text
from camels.data.reading.source import Source
from camels.errors import InputError

PIECE_BYTES = 2**20
NEWLINE, RETURN, QUOTE = b'\n\r"'
NOT_UTF8 = "is not UTF-8 text; name its encoding, as in --columns encoding=cp1252 for a Western Windows file"
QUOTE_ADVICE = "mend it, or pass --columns quotes=text if quotes are ordinary characters in this file"


class Piece(NamedTuple):
    text: bytes
    line: int  # the number of its first line
    share: float | None


class Text(NamedTuple):
    """A text file as UTF-8."""

    head: bytes  # the first part, which may end in the middle of a line
    rest: Iterator[bytes]
    share: Callable[[], float | None]

    def parts(self) -> Iterator[bytes]:
        return chain([self.head], self.rest)


def open_text(source: Source, encoding: str | None) -> Text:
    encoding = encoding or json.detect_encoding(source.head)  # reads a byte-order mark
    parts = iter(lambda: source.stream.read(PIECE_BYTES), b"")
    if encoding != "utf-8":
        decoded = io.TextIOWrapper(source.stream, encoding, newline="")
        source.closing.callback(decoded.detach)
        parts = iter(lambda: decoded.read(PIECE_BYTES).encode(), b"")
    head = next(parts, b"").removeprefix(b"\xef\xbb\xbf")
    if head.count(b"\r", 0, 2**16) > 2 * head.count(b"\n", 0, 2**16) + 1:  # old Mac line ends
        head, parts = _newlines(head), map(_newlines, parts)
    while head.find(b"\n") == head.rfind(b"\n") and len(head) <= MAX_LINE_BYTES and (more := next(parts, b"")):
        head += more  # until it has two whole lines
    return Text(head, parts, source.share)


def _newlines(text: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def pieces(text: Text, line: int = 1, separator: bytes | None = None) -> Iterator[Piece]:
    """Whole lines. Given a separator, a line break inside quotes does not end one."""
    rest = b""
    for part in chain(text.parts(), [None]):
        if part is None and not rest:
            return
        data = rest + (b"\n" if part is None else part)
        quoted = separator is not None and b'"' in data
        end = _last_record_end(data, separator, line) if separator and quoted else data.rfind(b"\n") + 1
        if (len(data) if not end else data.find(b"\n")) > MAX_LINE_BYTES or (part is None and end < len(data)):
            line += data.count(b"\n", 0, end)
            if quoted and b"\n" in data[end:]:
                raise InputError(f"line {line} opens a quote that is not closed; {QUOTE_ADVICE}")
            raise long_line(line)
        whole, rest = data[:end], data[end:]
        if whole:
            yield Piece(whole, line, text.share())
            line += int(np.count_nonzero(np.frombuffer(whole, np.uint8) == NEWLINE))


def long_line(line: int) -> InputError:
    return InputError(f"line {line} is longer than the limit of {size_text(MAX_LINE_BYTES)}")


def _last_record_end(data: bytes, separator: bytes, line: int) -> int:
    """The place after the last line break outside quotes.

    Only runs of an odd number of quotes matter. Where a field starts, such a run opens or closes a quoted field.
    Anywhere else it closes one or is plain text, and so always leaves the reader outside.
    """
    letters = np.frombuffer(b"\n" + data + b"\n", np.uint8)
    quotes = letters == QUOTE
    edges = np.flatnonzero(quotes[1:] != quotes[:-1]) + 1
    starts, ends = edges[::2], edges[1::2]
    odd = (ends - starts) & 1 == 1
    starts, ends = starts[odd], ends[odd]
    borders = np.zeros(256, bool)
    borders[[NEWLINE, RETURN, separator[0], separator[-1]]] = True
    at_start = borders[letters[starts - 1]]
    flips = np.cumsum(at_start)
    inside = np.append(False, (flips - np.maximum.accumulate(np.where(at_start, 0, flips))) & 1 == 1)
    breaks = np.flatnonzero(letters[1:-1] == NEWLINE) + 1
    runs_before = np.searchsorted(starts, breaks)
    within = inside[runs_before]
    # A stray quote would swallow every row up to the next quote, which then stands in the middle of a field.
    closers = runs_before[within & (runs_before < len(starts))]
    if len(stray := closers[~borders[letters[ends[closers]]]]):
        line += int(np.searchsorted(breaks, starts[stray[0] - 1]))
        raise InputError(f"line {line} opens a quote that is not closed; {QUOTE_ADVICE}")
    return int(breaks[~within].max(initial=0))
