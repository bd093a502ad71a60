"""Rows that are already Python objects: the cells of a sheet, or JSON records."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from camels.data.reading.arrays import from_texts
from camels.data.reading.cells import as_text
from camels.data.reading.header import MAX_TITLE_ROWS, find_start
from camels.data.reading.settings import Settings
from camels.data.reading.table import SAMPLE_ROWS, Block, Table

BLOCK_CELLS = 200_000


def from_grid(rows: Sequence[Sequence[Any]], width: int, settings: Settings, unit: str) -> Table:
    """Rows that may begin with titles and a header. `unit` is what the user calls a row."""

    def cell(row: Sequence[Any], column: int) -> Any:
        return row[column] if column < len(row) else None

    head = rows[: (settings.skip or 0) + MAX_TITLE_ROWS + SAMPLE_ROWS]
    start = find_start([[as_text(cell(row, column)) for column in range(width)] for row in head], settings)
    return from_rows(start.names, rows, len(start.sample), cell, unit, start.first)


def from_rows(
    names: list[str] | None, rows: Sequence[Any], width: int, cell: Callable[[Any, int], Any], unit: str, first: int = 0
) -> Table:
    def texts(column: int, start: int, count: int) -> list[str]:
        return [as_text(cell(row, column)) for row in rows[start : start + count]]

    def block(columns: list[int], start: int, count: int) -> Block:
        arrays = [from_texts(texts(column, start, count)) for column in columns]
        return Block(arrays, lambda row: f"{unit} {start + row + 1}", min(1, (start + count) / len(rows)))

    def jobs(slots: dict[str, int]) -> Iterator[Callable[[], Block]]:
        count = BLOCK_CELLS // len(slots)
        return (partial(block, list(slots.values()), start, count) for start in range(first, len(rows), count))

    return Table(names, [texts(column, first, SAMPLE_ROWS) for column in range(width)], jobs)
