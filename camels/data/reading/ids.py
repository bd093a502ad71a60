"""Ids, from labels in blocks to positions in one list of labels."""

import unicodedata

import numpy as np
import pyarrow as pa

from camels.data.reading.arrays import Growing, flags_of, from_numbers, from_texts, numbers_of, spelled_out
from camels.data.reading.cells import MISSING, SHEET_ERRORS
from camels.data.reading.limits import MB, check_memory
from camels.errors import InputError

SMALL = 2**25  # whole numbers below this are numbered through a table, which is several times faster than hashing
STRIDE = 2**16
WAITING_BYTES = 32 * MB


def as_ids(array: pa.Array, numeric: bool) -> np.ndarray | pa.Array:
    """A block of ids without nulls, as small whole numbers if possible, else as int64 or text."""
    if numeric and pa.types.is_string(array.type):
        import pyarrow.compute as pc

        try:
            array = pc.utf8_trim_whitespace(array).cast(pa.float64())
        except pa.ArrowInvalid:
            raise InputError("--columns ids=numbers is given, but not every id is a number") from None
    if pa.types.is_floating(array.type):
        floats = numbers_of(array)
        if not ((floats == np.rint(floats)) & (abs(floats) < 2.0**63)).all():
            return array.cast(pa.string())
        array = from_numbers(floats.astype(np.int64))
    if pa.types.is_integer(array.type):
        numbers = numbers_of(array)
        largest = int(numbers.max(initial=0))
        if largest < SMALL and numbers.min(initial=0) >= 0:
            return numbers
        if largest < 2**63:
            return from_numbers(numbers.astype(np.int64))
    return array.cast(pa.string())


class Ids:
    """Numbers one column's ids as blocks arrive, holding little more than each label once."""

    def __init__(self) -> None:
        self.codes = Growing(np.int32)  # the ids themselves, until `_labels` is set
        self._labels: pa.Array | None = None
        self._waiting: list[pa.Array] = []
        self._waiting_bytes = 0

    def add(self, ids: np.ndarray | pa.Array) -> None:
        if self._labels is None:
            if isinstance(ids, np.ndarray):
                self.codes.extend(ids)
                return
            self._labels = self._number_small()
        self._waiting.append(from_numbers(ids.astype(np.int64)) if isinstance(ids, np.ndarray) else ids)
        self._waiting_bytes += self._waiting[-1].nbytes
        if self._waiting_bytes > max(WAITING_BYTES, 2 * self._labels.nbytes):  # keeps rehashing linear in total
            self._number_waiting(self._labels)

    def finish(self, typed: bool) -> tuple[np.ndarray, pa.Array]:
        """Each row's position among the labels, or -1 where the id is blank; and the labels."""
        labels = self._number_small() if self._labels is None else self._number_waiting(self._labels)
        if pa.types.is_string(labels.type):
            return self.codes.filled, _merge_spellings(self.codes.filled, labels)
        return self.codes.filled, labels if typed else spelled_out(labels)

    def _number_small(self) -> pa.Array:
        return from_numbers(renumber(self.codes.filled).astype(np.int64))

    def _number_waiting(self, labels: pa.Array) -> pa.Array:
        parts = [labels, *self._waiting]
        if any(pa.types.is_string(part.type) for part in parts):
            parts = [part.cast(pa.string()) for part in parts]
        check_memory(3 * sum(part.nbytes for part in parts) + 48 * len(labels), "the ids")
        known = len(labels)  # they come first, and so keep their positions
        for chunk in pa.chunked_array(parts).dictionary_encode().chunks:
            self.codes.extend(numbers_of(chunk.indices)[known:])
            known, labels = max(0, known - len(chunk)), chunk.dictionary
        self._labels, self._waiting, self._waiting_bytes = labels, [], 0
        return labels


def renumber(codes: np.ndarray) -> np.ndarray:
    """Close the gaps between codes, in place; return the old codes in their new order."""
    seen = np.zeros(int(codes.max(initial=-1)) + 1, bool)
    for start in range(0, len(codes), STRIDE):
        seen[codes[start : start + STRIDE].astype(np.intp)] = True
    kept = np.flatnonzero(seen)
    if len(kept) < len(seen):
        places = np.empty(len(seen), np.int32)
        places[kept] = np.arange(len(kept))
        _recode(codes, places)
    return kept


def _recode(codes: np.ndarray, places: np.ndarray) -> None:
    for start in range(0, len(codes), STRIDE):
        codes[start : start + STRIDE] = places.take(codes[start : start + STRIDE])


def _merge_spellings(codes: np.ndarray, labels: pa.Array) -> pa.Array:
    """Join labels that differ only in outer spaces or in how accents and spaces are stored; mark blank ones."""
    import pyarrow.compute as pc

    trimmed = keys = pc.utf8_trim_whitespace(labels)
    if not flags_of(pc.string_is_ascii(keys)).all():
        keys = from_texts([unicodedata.normalize("NFC", key).replace("\u00a0", " ") for key in keys.to_pylist()])
    blank = numbers_of(pc.binary_length(trimmed)) == 0
    words = np.flatnonzero(~blank & ~flags_of(pc.utf8_is_digit(trimmed)))
    if len(words) < min(8, len(labels) // 2):  # among numbers NA is a gap; among names it is a name
        found = [word.lower() for word in trimmed.take(from_numbers(words)).to_pylist()]
        blank[words] = [word in MISSING or word in SHEET_ERRORS for word in found]
    if keys.equals(labels) and not blank.any():
        return labels
    kept = np.flatnonzero(~blank)
    groups = numbers_of(keys.take(from_numbers(kept)).dictionary_encode().indices)
    places = np.full(len(labels), -1, np.int32)
    places[kept] = groups
    _recode(codes, places)
    return trimmed.take(from_numbers(kept[np.unique(groups, return_index=True)[1]]))
