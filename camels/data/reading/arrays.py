"""Between Arrow and NumPy through buffers, because pyarrow's own converters import pandas."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from pyarrow import csv


def numbers_of(array: pa.Array) -> np.ndarray:
    """A view of a numeric or temporal array. Null slots hold anything."""
    kind = "f" if pa.types.is_floating(array.type) else "u" if pa.types.is_unsigned_integer(array.type) else "i"
    dtype = np.dtype(f"{kind}{array.type.bit_width // 8}")
    if not len(array):
        return np.empty(0, dtype)
    return np.frombuffer(array.buffers()[1], dtype, len(array), array.offset * dtype.itemsize)


def floats_of(array: pa.Array) -> np.ndarray:
    """Float64, with NaN for null."""
    floats = numbers_of(array).astype(np.float64, copy=False)
    return np.where(nulls_of(array), np.nan, floats) if array.null_count else floats


def nulls_of(array: pa.Array) -> np.ndarray:
    if array.null_count in (0, len(array)):
        return np.full(len(array), bool(array.null_count))
    return ~_bits(array, 0)


def flags_of(array: pa.Array) -> np.ndarray:
    """A boolean array, with False for null."""
    return _bits(array, 1) & ~nulls_of(array) if len(array) else np.empty(0, bool)


def _bits(array: pa.Array, buffer: int) -> np.ndarray:
    bits = np.unpackbits(np.frombuffer(array.buffers()[buffer], np.uint8), bitorder="little")
    return bits[array.offset : array.offset + len(array)].view(bool)


def from_numbers(numbers: np.ndarray) -> pa.Array:
    buffer = pa.py_buffer(np.ascontiguousarray(numbers))
    return pa.Array.from_buffers(pa.from_numpy_dtype(numbers.dtype), len(numbers), [None, buffer])


def from_texts(texts: Sequence[str]) -> pa.Array:
    """A string array in which empty text is null."""
    encoded = [text.encode(errors="backslashreplace") for text in texts]
    lengths = np.fromiter(map(len, encoded), np.int32, len(encoded))
    offsets = np.zeros(len(encoded) + 1, np.int32)
    np.cumsum(lengths, out=offsets[1:])
    buffers = np.packbits(lengths > 0, bitorder="little"), offsets, b"".join(encoded)
    return pa.Array.from_buffers(pa.string(), len(encoded), [pa.py_buffer(buffer) for buffer in buffers])


def spelled_out(numbers: pa.Array) -> pa.Array:
    """Whole numbers as strings. A cast would import pyarrow.compute, which takes longer than reading a small file."""
    if not len(numbers):
        return from_texts([])
    text = pa.BufferOutputStream()
    csv.write_csv(pa.RecordBatch.from_arrays([numbers], ["id"]), text)
    as_strings = csv.ConvertOptions(column_types={"id": pa.string()})
    return whole(csv.read_csv(text.getvalue(), csv.ReadOptions(use_threads=False), None, as_strings)[0])


def is_number(array: pa.Array) -> bool:
    return pa.types.is_integer(array.type) or pa.types.is_floating(array.type)


def whole(column: pa.ChunkedArray) -> pa.Array:
    chunks = column.chunks or [pa.nulls(0, column.type)]
    return chunks[0] if len(chunks) == 1 else pa.concat_arrays(chunks)


class Growing:
    """An array that is filled from the front. Room that is never written takes no memory."""

    def __init__(self, dtype: type) -> None:
        self._room: np.ndarray = np.empty(0, dtype)
        self.size = 0

    @property
    def filled(self) -> np.ndarray:
        return self._room[: self.size]

    def reserve(self, size: int) -> None:
        if size > len(self._room):
            room = np.empty(max(size, 2 * len(self._room)), self._room.dtype)
            room[: self.size] = self.filled
            self._room = room

    def extend(self, numbers: np.ndarray) -> None:
        self.reserve(self.size + len(numbers))
        self._room[self.size : self.size + len(numbers)] = numbers
        self.size += len(numbers)
