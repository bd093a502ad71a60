"""Tables with a row for each user and a column for each item."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from camels.data.reading.arrays import from_numbers, from_texts
from camels.data.reading.cells import is_missing, magnitude
from camels.data.reading.measures import Measures
from camels.data.reading.table import Block, Table
from camels.data.reading.values import Values

JESTER_LIMIT = 10  # its scale runs from -10 to 10, and 99 stands for unrated


def is_jester(table: Table) -> bool:
    """Whether each row starts with the number of its cells that are not 99."""
    if table.names is not None or len(table.sample) < 20 or not table.sample[0]:
        return False
    rows = zip(*(cells[:20] for cells in table.sample), strict=True)
    return all(magnitude(row[0]) == sum(magnitude(cell) != 99 for cell in row[1:]) for row in rows)


def unpivoted(tables: list[Table], jester: bool, unrated: float | None) -> Table:
    """The filled cells as rows. Jester's first column is a count, so its users are numbered across its files."""

    def jobs(slots: dict[str, int]) -> Iterator[Callable[[], Block]]:
        users_before = 0
        for table in tables:
            columns = range(1, len(table.sample))
            names = table.names or []
            if jester or not names:
                items = from_numbers(np.array(columns))
            else:
                items = from_texts(["" if is_missing(name) else name for name in names[1:]])
            for job in table.jobs({"user": 0} | {f"item {column}": column for column in columns}):
                block = job()
                cells = np.column_stack([_ratings(block, column, table.title(column)) for column in columns])
                rated = abs(cells) <= JESTER_LIMIT if jester else ~np.isnan(cells) & (cells != unrated)
                rows, places = np.nonzero(rated)
                users = from_numbers(rows + users_before + 1) if jester else block.columns[0].take(from_numbers(rows))
                users_before += len(cells)
                arrays = [users, items.take(from_numbers(places)), from_numbers(cells[rated])]
                share = block.share if len(tables) == 1 else None
                yield partial(Block, arrays[: len(slots)], lambda row: "a row", share)

    names = ["row number" if jester else tables[0].title(0), "column", "cell"]
    return Table(names, [[], [], []], jobs, typed=tables[0].typed)


def _ratings(block: Block, column: int, title: str) -> np.ndarray:
    measures = Measures(Values(is_rating=True), title)
    measures.add(measures.parse(block.columns[column], block.place))
    return measures.finish()
