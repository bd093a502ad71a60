"""Turn a file or a table into rows."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from camels.data.raw import RawRows, ValueKind
from camels.errors import InputError

KINDS: dict[str, ValueKind] = {"rating": "rating", "count": "count"}


def read(data: Any, columns: Any = None, *, download: bool = True) -> RawRows:
    table, named = _file(Path(data)) if isinstance(data, str | PathLike) else (pa.table(data), True)
    names = table.column_names
    users, items = (table[side].cast(pa.string()).combine_chunks().dictionary_encode() for side in (0, 1))
    times = next((name for name in names[2:] if name in ("timestamp", "f3")), None)
    values = next((name for name in names[2:3] if name != times), None)
    return RawRows(
        np.from_dlpack(users.indices),
        np.from_dlpack(items.indices),
        users.dictionary,
        items.dictionary,
        None if values is None else table[values].to_numpy().astype(np.float32),
        None if times is None else table[times].to_numpy().astype(np.float64),
        KINDS.get(values or "", "other") if named and values else "unnamed",
        {"user": names[0], "item": names[1]},
    )


def _file(path: Path) -> tuple[pa.Table, bool]:
    from pyarrow import csv, parquet

    if not path.is_file():
        raise InputError(f"{path} is not a file")
    if path.suffix == ".parquet":
        return parquet.ParquetFile(path).read(), True
    text = path.read_bytes().replace(b"::", b"\t")
    named = text[:4].lower() == b"user"
    separator = csv.ParseOptions(delimiter="\t" if b"\t" in text[:100] else ",")
    return csv.read_csv(pa.BufferReader(text), csv.ReadOptions(autogenerate_column_names=not named), separator), named
