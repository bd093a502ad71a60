"""What every format is opened into: names, a sample to judge the columns by, and blocks of rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

SAMPLE_ROWS = 400


class Block(NamedTuple):
    columns: list[pa.Array]
    place: Callable[[int], str]  # where the user finds a row of this block, such as "line 12"
    share: float | None  # how much of the input ends with this block, if known


# Given slot -> column, yields one job per block, so that blocks can be parsed side by side.
Jobs = Callable[[dict[str, int]], Iterator[Callable[[], Block]]]


@dataclass(frozen=True)
class Table:
    names: list[str] | None
    sample: list[list[str]]  # the first cells of each column, as text
    jobs: Jobs
    typed: bool = False  # whether the format tells the id 7 from the id "7"
    semicolons: bool = False  # where semicolons separate, 1.234 may well mean 1234

    def title(self, column: int) -> str:
        return (self.names and self.names[column].strip()) or f"column {column + 1}"


def shown(cell: object) -> str:
    """A cell, short enough for a one-line message."""
    text = str(cell)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(names: list[str]) -> str:
    return ", ".join(map(shown, names[:12])) + (", ..." if len(names) > 12 else "")
