"""The protocol's rules for turning rows into interactions. None depends on the order of rows."""

from dataclasses import dataclass, replace

import numpy as np

from camels.data.arrays import counts, order_by
from camels.data.feedback import Feedback
from camels.data.interactions import Interactions
from camels.data.raw import RawRows
from camels.errors import InputError

LARGEST_VALUE = 1e15  # squares and sums stay finite in float32


@dataclass(frozen=True)
class Prepared:
    data: Interactions
    user_ids: np.ndarray  # positions among the labels that were read
    item_ids: np.ndarray
    dropped: dict[str, int]  # reason -> rows

    def keep(self, rows: np.ndarray, reason: str) -> "Prepared":
        if not (lost := len(rows) - int(np.count_nonzero(rows))):
            return self
        return replace(self, data=self.data.take(rows), dropped={**self.dropped, reason: lost})

    def compact(self) -> "Prepared":
        data, users, items = self.data.compact()
        return Prepared(data, self.user_ids[users], self.item_ids[items], self.dropped)


def prepare(raw: RawRows, feedback: Feedback, binary: bool, min_rating: float | None, timed: bool) -> Prepared:
    """One row for each pair. With `binary`, only the pairs that are interactions, each with the value 1."""
    values = raw.values
    if values is None or np.isnan(values).all():
        values = np.ones(len(raw.users), np.float32)
    if not max(-np.nanmin(values, initial=0), np.nanmax(values, initial=0)) <= LARGEST_VALUE:
        raise InputError(f"a value is infinite or beyond {LARGEST_VALUE:g}; check the value column")
    n_users, n_items = len(raw.user_labels), len(raw.item_labels)
    rows = Interactions(raw.users, raw.items, values, n_users, n_items, raw.times)
    prepared = Prepared(rows, np.arange(n_users), np.arange(n_items), raw.dropped).keep(~np.isnan(values), "no value")
    if timed:
        if prepared.data.times is None:
            raise InputError("--split temporal needs a time column, and none was found; name it with --columns")
        prepared = prepared.keep(~np.isnan(prepared.data.times), "no time")
    if not len(prepared.data):
        raise InputError("the data has no complete rows")
    middle = sum(prepared.data.scale) / 2
    merged = _merge_repeats(prepared.data, feedback, timed)
    repeats = len(prepared.data) - len(merged)
    prepared = replace(
        prepared, data=merged, dropped=prepared.dropped | ({"repeated pair": repeats} if repeats else {})
    )
    if binary:
        if feedback == "ratings" and min_rating is None:
            prepared = prepared.keep(merged.values > middle, f"rating not above {middle:g}")
        elif min_rating is not None:
            prepared = prepared.keep(merged.values >= np.float32(min_rating), f"rating below {min_rating:g}")
        elif feedback == "counts":
            prepared = prepared.keep(merged.values > 0, "count not above 0")
        prepared = replace(prepared, data=replace(prepared.data, values=np.ones(len(prepared.data), np.float32)))
    return prepared.compact()


def prune(prepared: Prepared, fewest: int, most: int) -> Prepared:
    """Keep the users with `fewest` to `most` rows."""
    rows = prepared.data.user_counts
    few, many = rows < fewest, (rows > most) & (rows >= fewest)
    lost = {f"user with under {fewest} rows": rows[few].sum(), f"user with over {most} rows": rows[many].sum()}
    if dropped := {reason: int(count) for reason, count in lost.items() if count}:
        data = prepared.data.take(np.repeat(~(few | many), rows))
        prepared = replace(prepared, data=data, dropped=prepared.dropped | dropped)
    return prepared.compact()


def _merge_repeats(rows: Interactions, feedback: Feedback, timed: bool) -> Interactions:
    order = order_by(rows.users, rows.items)
    # Counting gives the sorted users without a read from all over memory.
    users = np.repeat(np.arange(rows.n_users, dtype=np.int32), counts(rows.users, rows.n_users))
    sorted_times = rows.times.take(order) if timed and rows.times is not None else None
    data = replace(rows, users=users, items=rows.items.take(order), values=rows.values.take(order), times=sorted_times)
    del users, sorted_times  # so that dropping the repeats frees them
    first = np.ones(len(data), bool)
    first[1:] = (data.users[1:] != data.users[:-1]) | (data.items[1:] != data.items[:-1])
    if not first.all():
        repeated = np.flatnonzero(~(first & np.append(first[1:], True)))
        starts, pair = np.flatnonzero(first[repeated]), np.cumsum(first[repeated]) - 1
        # Adding in order of size keeps the last bit of a sum the same in every copy.
        sources = order[repeated[np.lexsort((data.values[repeated], pair))]]
        values = rows.values[sources].astype(float)
        times = np.zeros(len(values)) if rows.times is None else rows.times[sources]
        if feedback == "ratings":
            time = np.maximum.reduceat(times, starts)
            latest = ~(times < time[pair])  # a missing time decides nothing
            merged = np.add.reduceat(values * latest, starts) / np.add.reduceat(latest.astype(float), starts)
        else:
            time, merged = np.minimum.reduceat(times, starts), np.add.reduceat(values, starts)
        data.values[repeated[starts]] = merged
        if data.times is not None:
            data.times[repeated[starts]] = time
        data = data.take(first)
    np.add(data.values, np.float32(0), out=data.values)  # turns -0 into 0
    return data
