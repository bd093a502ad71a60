"""Ratings and counts, however their numbers are written."""

import math
import re
import unicodedata
from collections.abc import Callable

import numpy as np
import pyarrow as pa

from camels.data.reading.arrays import floats_of, is_number, numbers_of
from camels.data.reading.cells import is_missing

MARKS = {"point": ".", "comma": ",", "either": ".,"}
_PLAIN = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}([.,' ])[0-9]{3}(\1[0-9]{3})*(?![0-9])")


class Values:
    dtype: type = np.float32
    ambiguous = "may have a decimal mark or a thousands mark; pass --columns decimal=comma or decimal=point"

    def __init__(self, is_rating: bool, decimal: str | None = None, semicolons: bool = False) -> None:
        # No rating runs to thousands, so its mark is a decimal mark.
        self.ways: tuple[str, ...] = (decimal,) if decimal else ("either",) if is_rating else ("point", "comma")
        self.unreadable = "is not a number" + ("" if self.ways == ("either",) else " written like the others")
        self.unreadable += "; mend it, or choose another column with --columns"
        self._semicolons = semicolons

    def parse(self, array: pa.Array, ways: tuple[str, ...]) -> dict[str, np.ndarray]:
        with np.errstate(over="ignore"):
            if is_number(array):
                return dict.fromkeys(ways, floats_of(array).astype(np.float32))
            readers = {way: lambda cell, way=way: number(cell, MARKS[way]) for way in ways}
            return {way: each_distinct(array, reader).astype(np.float32) for way, reader in readers.items()}

    def is_doubtful(self, cell: str) -> bool:
        return self._semicolons or "," in cell


def each_distinct(array: pa.Array, convert: Callable[[str], float]) -> np.ndarray:
    """Convert every cell, at the cost of converting each spelling once."""
    encoded = array.cast(pa.string()).dictionary_encode(null_encoding="encode")
    converted = [convert(cell or "") for cell in encoded.dictionary.to_pylist()]
    return np.array(converted, np.float64)[numbers_of(encoded.indices)]


def number(cell: str, marks: str = ".") -> float:
    """NaN for an empty cell, and infinity for one that is no number with one of these decimal marks."""
    if is_missing(cell):
        return math.nan
    text = unicodedata.normalize("NFKC", cell).strip().lower().replace("\u2212", "-").replace("\u2019", "'")
    if text in ("true", "false"):
        return float(text == "true")
    if (grouped := _GROUPED.match(text)) and grouped[1] not in marks:
        text = grouped[0].replace(grouped[1], "") + text[grouped.end() :]
    if "," in marks and ("." in marks or "." not in text):
        text = text.replace(",", ".")
    elif "." not in marks:
        return math.inf
    return float(text) if _PLAIN.fullmatch(text) else math.inf
