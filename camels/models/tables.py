"""Lists and scores as CSV or Parquet, written a block at a time."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TextIO

from camels.errors import InputError
from camels.files import replacing
from camels.models.recommender import Columns
from camels.spreadsheets import as_text

TYPES = {"rank": "int32", "score": "float64", "rating": "float64", "fallback": "bool"}


def write_table(blocks: Iterable[Columns], path: Path) -> int:
    """The number of rows written."""
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"--out must end in .csv or .parquet, and {path.name} does not")
    with replacing(path) as scratch:
        if path.suffix.lower() == ".parquet":
            return _write_parquet(blocks, scratch)
        with scratch.open("w", encoding="utf-8", newline="") as file:
            return write_csv(blocks, file)


def write_csv(blocks: Iterable[Columns], stream: TextIO) -> int:
    writer, rows = csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC), 0
    for number, block in enumerate(blocks):
        if not number:
            stream.write(",".join(block) + "\n")
        ids = {side: list(map(as_text, block[side])) for side in ("user", "item")}
        writer.writerows(zip(*(block | ids).values(), strict=True))
        rows += len(block["user"])
    return rows


def _write_parquet(blocks: Iterable[Columns], path: Path) -> int:
    import pyarrow as pa
    from pyarrow import parquet

    def column(name: str, values: list[Any]) -> pa.Array:
        if name in TYPES:
            return pa.array(values, TYPES[name])
        mixed = len(set(map(type, values))) > 1
        return pa.array(list(map(str, values)) if mixed else values)

    tables = [pa.table({name: column(name, values) for name, values in block.items()}) for block in blocks]
    table = pa.concat_tables(tables, promote_options="default")  # a block without rows has no type of id
    parquet.write_table(table, path)
    return len(table)
