"""A column of numbers or times that may be read in more than one way until some cell rules a way out."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
import pyarrow as pa

from camels.data.reading.arrays import Growing
from camels.data.reading.table import shown
from camels.errors import InputError


class Notation(Protocol):
    ways: tuple[str, ...]  # the first wins where they differ but `is_doubtful` says no
    dtype: type
    unreadable: str  # what to say of a cell, and what to do about it
    ambiguous: str

    def parse(self, array: pa.Array, ways: tuple[str, ...]) -> dict[str, np.ndarray]:
        """Floats for each way: NaN where a cell is empty, infinite where it cannot be read that way."""

    def is_doubtful(self, cell: str) -> bool: ...


class Parsed(NamedTuple):
    readings: dict[str, np.ndarray]
    faults: dict[str, tuple[int, Callable[[], str]]]  # way -> the first row that rules it out, and its description
    doubt: Callable[[], str] | None


class Measures:
    def __init__(self, notation: Notation, title: str) -> None:
        self.numbers = Growing(notation.dtype)
        self._notation, self._title = notation, title
        self._ways = notation.ways
        self._differences: list[tuple[int, dict[str, np.ndarray]]] = []
        self._doubt: str | None = None

    def parse(self, array: pa.Array, place: Callable[[int], str]) -> Parsed:
        """The part of the work that any thread may do."""

        def describe(row: int) -> Callable[[], str]:
            return lambda: f"{place(row)}: {shown(array[row].as_py())} in {shown(self._title)}"

        readings, faults = {}, {}
        for way, numbers in self._notation.parse(array, self._ways).items():
            if (bad := np.isinf(numbers)).any():
                faults[way] = int(bad.argmax()), describe(int(bad.argmax()))
            else:
                readings[way] = numbers
        doubt = None
        if self._doubt is None and len(rows := _differing(readings)):
            row = next((row for row in rows.tolist() if self._notation.is_doubtful(array[row].as_py())), None)
            doubt = None if row is None else describe(row)
        return Parsed(readings, faults, doubt)

    def add(self, parsed: Parsed) -> None:
        readings = {way: parsed.readings[way] for way in self._ways if way in parsed.readings}
        if not readings:
            _, describe = max((parsed.faults[way] for way in self._ways), key=lambda fault: fault[0])
            raise InputError(f"{describe()} {self._notation.unreadable}")
        self._ways = tuple(readings)
        if len(_differing(readings)):
            self._differences.append((self.numbers.size, readings))
            self._doubt = self._doubt or (parsed.doubt() if parsed.doubt else None)
        self.numbers.extend(readings[self._ways[0]])

    def finish(self) -> np.ndarray:
        if len(self._ways) > 1 and self._doubt:
            raise InputError(f"{self._doubt} {self._notation.ambiguous}")
        for start, readings in self._differences:
            numbers = readings[self._ways[0]]
            self.numbers.filled[start : start + len(numbers)] = numbers
        return self.numbers.filled


def _differing(readings: dict[str, np.ndarray]) -> np.ndarray:
    both = list(readings.values())
    if len(both) < 2 or both[0] is both[1]:
        return np.empty(0, np.intp)
    return np.flatnonzero(abs(both[0] - both[1]) > 0)
