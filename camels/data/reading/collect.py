"""From a table's blocks to rows, on several cores and without holding the input."""

from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from camels.data.raw import RawRows
from camels.data.reading.arrays import from_numbers, nulls_of, numbers_of
from camels.data.reading.header import NO_ROWS
from camels.data.reading.ids import Ids, as_ids, renumber
from camels.data.reading.limits import MB, check_rows
from camels.data.reading.measures import Measures, Notation, Parsed
from camels.data.reading.roles import Roles
from camels.data.reading.settings import Settings
from camels.data.reading.table import Block, Table
from camels.data.reading.times import Times, numbered_days
from camels.data.reading.values import Values
from camels.errors import InputError
from camels.progress import progress_bar

NO_ID = "no user or item"
MAX_THREADS = 8
LONG_READ_ROWS = 10_000_000
Job = TypeVar("Job")
Result = TypeVar("Result")


class Converted(NamedTuple):
    ids: list[np.ndarray | pa.Array]
    measures: list[Parsed]
    without_id: int
    share: float | None


def collect(table: Table, roles: Roles, settings: Settings) -> RawRows:
    sides = Ids(), Ids()
    notations: dict[str, Notation] = {
        "value": Values(roles.kind == "rating", settings.decimal, table.semicolons),
        "time": Times(settings.dates),
    }
    measures = {slot: Measures(notations[slot], table.title(at)) for slot, at in list(roles.columns.items())[2:]}
    dropped: Counter[str] = Counter()
    stores = [side.codes for side in sides] + [measure.numbers for measure in measures.values()]
    rows, room, done, advance = 0, 0, 0.0, None

    def convert(job: Callable[[], Block]) -> Converted:
        block, without_id = _with_both_ids(job())
        ids = [as_ids(column, settings.ids == "numbers") for column in block.columns[:2]]
        pairs = zip(measures.values(), block.columns[2:], strict=True)
        return Converted(
            ids, [measure.parse(column, block.place) for measure, column in pairs], without_id, block.share
        )

    with ExitStack() as stack:
        for part in stack.enter_context(closing(_in_order(convert, table.jobs(roles.columns)))):
            rows += len(part.ids[0])
            if rows > room:
                expected = int(rows / part.share) if part.share else rows
                check_rows(expected, rows)
                room = int(expected * 1.2)
                for store in stores:
                    store.reserve(room)
            if part.share and room > LONG_READ_ROWS:
                advance = advance or stack.enter_context(progress_bar("Reading", 1))
                advance(part.share - done)
                done = part.share
            dropped[NO_ID] += part.without_id
            for side, ids in zip(sides, part.ids, strict=True):
                side.add(ids)
            for measure, parsed in zip(measures.values(), part.measures, strict=True):
                measure.add(parsed)
    numbers = {slot: measure.finish() for slot, measure in measures.items()}
    with ThreadPoolExecutor(2) as pool:
        numbered = list(pool.map(lambda side: side.finish(table.typed), sides))
    return _assembled(table, roles, settings, numbered, numbers, dropped)


def _in_order(work: Callable[[Job], Result], jobs: Iterator[Job]) -> Generator[Result, None, None]:
    """Like a pool's `map`, but reading only a few jobs ahead."""
    threads = min(MAX_THREADS, max(2, pa.cpu_count()))
    np.empty(16 * MB, np.uint8)  # once glibc has freed this much, it reuses a block's memory instead of mapping it anew
    running: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for job in jobs:
            running.append(pool.submit(work, job))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def _with_both_ids(block: Block) -> tuple[Block, int]:
    """Leave out rows such as totals before their other cells are judged; count those that held anything."""
    if not any(column.null_count or pa.types.is_floating(column.type) for column in block.columns[:2]):
        return block, 0
    empty = [_empty(column) for column in block.columns]
    kept = np.flatnonzero(~(empty[0] | empty[1]))
    columns = [column.take(from_numbers(kept)) for column in block.columns]
    without_id = len(empty[0]) - len(kept) - int(np.logical_and.reduce(empty).sum())
    return Block(columns, lambda row: block.place(int(kept[row])), block.share), without_id


def _empty(column: pa.Array) -> np.ndarray:
    return nulls_of(column) | np.isnan(numbers_of(column)) if pa.types.is_floating(column.type) else nulls_of(column)


def _assembled(
    table: Table,
    roles: Roles,
    settings: Settings,
    sides: list[tuple[np.ndarray, pa.Array]],
    numbers: dict[str, np.ndarray],
    dropped: Counter[str],
) -> RawRows:
    (users, user_labels), (items, item_labels) = sides
    unwanted = {}
    if min(users.min(initial=0), items.min(initial=0)) < 0:
        unwanted[NO_ID] = (users < 0) | (items < 0)
    if settings.unrated is not None and "value" in numbers:
        unwanted[f"{settings.unrated:g} means unrated"] = numbers["value"] == np.float32(settings.unrated)
    if unwanted:
        kept = np.ones(len(users), bool)
        for reason, rows in unwanted.items():
            dropped[reason] += int((rows & kept).sum())
            kept &= ~rows
        users, items, numbers = users[kept], items[kept], {slot: column[kept] for slot, column in numbers.items()}
        user_labels = user_labels.take(from_numbers(renumber(users)))
        item_labels = item_labels.take(from_numbers(renumber(items)))
    if not len(users):
        reasons = "; ".join(f"{count:,} left out: {reason}" for reason, count in (+dropped).items())
        raise InputError(NO_ROWS + (f" ({reasons})" if reasons else ""))
    value_role = roles.kind if roles.kind in ("rating", "count") else "value"
    titles = {value_role if slot == "value" else slot: table.title(column) for slot, column in roles.columns.items()}
    times = numbered_days(numbers["time"], titles["time"]) if "time" in numbers else None
    values = numbers.get("value")
    return RawRows(users, items, user_labels, item_labels, values, times, roles.kind, titles, dict(+dropped))
