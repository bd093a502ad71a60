"""Typed tables: Parquet and Arrow files, data frames, and NumPy and SciPy matrices."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from camels.data.reading.arrays import from_texts
from camels.data.reading.cells import as_text
from camels.data.reading.header import NO_ROWS
from camels.data.reading.limits import check_rows, check_width
from camels.data.reading.settings import Settings
from camels.data.reading.table import SAMPLE_ROWS, Block, Table, shown
from camels.errors import InputError

BLOCK_ROWS = 2**17
Batches = Callable[[list[int], int], Iterable[list[pa.Array]]]  # columns, rows in a batch -> batches


def open_parquet(streams: list[Any]) -> Table:
    from pyarrow.parquet import ParquetFile

    parts = [ParquetFile(stream) for stream in streams]
    names = parts[0].schema_arrow.names
    if len(set(names)) < len(names) or any(set(part.schema_arrow.names) != set(names) for part in parts):
        raise InputError("its columns must have distinct names, the same in every part")

    def batches(columns: list[int], rows: int) -> Iterator[list[pa.Array]]:
        wanted = [names[column] for column in columns]
        for part in parts:
            for batch in part.iter_batches(rows, columns=wanted):
                yield [batch.column(name) for name in wanted]

    return _typed(names, sum(part.metadata.num_rows for part in parts), batches)


def open_object(data: Any, settings: Settings) -> Table:
    pandas, sparse = sys.modules.get("pandas"), sys.modules.get("scipy.sparse")
    if pandas and isinstance(data, pandas.DataFrame):
        return _from_pandas(data, settings)
    if sparse and sparse.issparse(data) and data.ndim == 2:
        cells = data.tocoo()
        return _from_columns(["user", "item", "value"], [cells.row, cells.col, cells.data])
    if isinstance(data, np.ndarray):
        return _from_numpy(data, settings)
    if isinstance(data, Mapping):
        return _from_columns(list(map(str, data)), list(data.values()))
    if type(data).__name__ == "LazyFrame":
        data = data.collect()
    if hasattr(data, "__arrow_c_stream__"):
        table = pa.RecordBatchReader.from_stream(data).read_all()
        return _from_columns(table.column_names, table.columns)
    raise InputError(
        f"cannot read a {type(data).__name__}; pass a path, a data set's name, a pandas, Polars or Arrow table, "
        "or a SciPy sparse matrix"
    )


def _from_pandas(frame: Any, settings: Settings) -> Table:
    if settings.shape == "matrix" or any(name is not None and name not in frame for name in frame.index.names):
        by_position = any(isinstance(column, int) for column in settings.roles.values())
        frame = frame if by_position else frame.reset_index(allow_duplicates=True)
    return _from_columns(list(map(str, frame.columns)), [frame.iloc[:, column] for column in range(frame.shape[1])])


def _from_numpy(array: np.ndarray, settings: Settings) -> Table:
    if array.dtype.names and array.ndim == 1:
        return _from_columns(list(array.dtype.names), [array[name] for name in array.dtype.names])
    if array.ndim != 2 or not (settings.roles or _is_list_of_pairs(np.asarray(array))):
        raise InputError(
            f"an array of shape {array.shape} may be a list of rows or a matrix of users by items; pass "
            "columns='user,item,rating' for the first, or a SciPy sparse matrix for the second"
        )
    return _from_columns([str(column) for column in range(array.shape[1])], list(np.asarray(array).T))


def _is_list_of_pairs(array: np.ndarray) -> bool:
    """Two columns of ratings take few values; two columns of ids take many."""
    if not 2 <= array.shape[1] <= 4:
        return False
    if array.dtype.kind not in "iuf":
        return array.dtype.kind != "b"
    ids = array[:, :2]
    return bool((ids == np.rint(ids)).all()) and len(np.unique(ids[:, 0])) > 11 and len(np.unique(ids[:, 1])) > 11


def _from_columns(names: list[str], columns: list[Any]) -> Table:
    lengths = {len(column) if hasattr(column, "__len__") else -1 for column in columns}
    if len(lengths) > 1 or -1 in lengths:
        raise InputError("the columns must be lists of one length")
    length = max(lengths, default=0)

    def batches(wanted: list[int], rows: int) -> Iterator[list[pa.Array]]:
        sliceable = [getattr(columns[column], "iloc", columns[column]) for column in wanted]
        for start in range(0, length, rows):
            yield [_to_arrow(column[start : start + rows]) for column in sliceable]

    return _typed(names, length, batches)


def _to_arrow(cells: Any) -> pa.Array:
    try:
        array = cells if isinstance(cells, pa.ChunkedArray) else pa.array(cells, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError, ValueError):  # a mix of types, such as 7 and "7"
        import pandas as pd

        return from_texts(["" if pd.isna(cell) is True else as_text(cell) for cell in cells])
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _typed(names: list[str], rows: int, batches: Batches) -> Table:
    if not rows or not names:
        raise InputError(NO_ROWS)
    check_width(len(names))
    check_rows(rows)

    def block(arrays: list[pa.Array], columns: list[int], start: int) -> Block:
        arrays = [_simple(array, names[column]) for array, column in zip(arrays, columns, strict=True)]
        return Block(arrays, lambda row: f"row {start + row + 1}", (start + len(arrays[0])) / rows)

    def jobs(slots: dict[str, int]) -> Iterator[Callable[[], Block]]:
        start, columns = 0, list(slots.values())
        for arrays in batches(columns, max(1000, 4 * BLOCK_ROWS // max(4, len(columns)))):
            yield partial(block, arrays, columns, start)
            start += len(arrays[0])

    first = next(iter(batches(list(range(len(names))), SAMPLE_ROWS)))
    unnamed = all(re.fullmatch(r"(f|column_?|_c|V|X)?\d{1,2}", name) for name in names)
    return Table(None if unnamed else names, [_sample(array) for array in first], jobs, typed=True)


def _sample(array: pa.Array) -> list[str]:
    if pa.types.is_timestamp(array.type):  # only their kind matters, and converting them imports pandas
        return ["2000-01-01"] * len(array)
    if pa.types.is_nested(array.type) or pa.types.is_duration(array.type) or pa.types.is_time(array.type):
        return [str(array.type)] * len(array)
    return [as_text(cell) for cell in array.to_pylist()]


def _simple(array: pa.Array, name: str) -> pa.Array:
    """A column as numbers, dates or strings."""
    if pa.types.is_dictionary(array.type):
        array = _simple(array.dictionary, name).take(array.indices)
    kind = array.type
    if pa.types.is_nested(kind):
        raise InputError(f"the column {shown(name)} holds lists or records; give each user and item a row of its own")
    if pa.types.is_boolean(kind):
        return array.cast(pa.int8())
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return array
    if isinstance(kind, pa.BaseExtensionType) or "binary" in str(kind):  # UUIDs, raw bytes
        return from_texts([as_text(cell) for cell in array.to_pylist()])
    return array if pa.types.is_string(kind) else array.cast(pa.string())
