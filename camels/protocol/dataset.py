"""A user's data under the protocol: read, prepared and identified."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypedDict

from camels.data.canonical import canonical
from camels.data.colours import Colours, identify
from camels.data.feedback import Feedback, feedback_of
from camels.data.interactions import Interactions, Shape
from camels.data.prepare import Prepared, prepare, prune
from camels.data.raw import RawRows
from camels.errors import InputError
from camels.protocol.definition import Protocol
from camels.protocol.splits import later_rows
from camels.protocol.tasks import TASKS, Task

if TYPE_CHECKING:
    import pyarrow as pa

FEWEST_ROWS = 10


class DataOptions(TypedDict, total=False):
    """Keywords of every function that takes data."""

    task: str | None
    columns: str | Mapping[str, object] | Sequence[str] | None
    split: str
    min_rating: float | None
    min_user_rows: int
    max_user_rows: int


@dataclass(frozen=True)
class Dataset:
    protocol: Protocol
    prepared: Prepared
    unpruned: Shape  # what `build` would fit on
    user_labels: "pa.Array"
    item_labels: "pa.Array"
    rows_read: int
    columns: dict[str, str]
    task_reason: str

    @property
    def task(self) -> Task:
        return TASKS[self.protocol.task]

    @cached_property
    def identity(self) -> tuple[str, Colours]:
        return identify(self.prepared.data)

    @property
    def fingerprint(self) -> str:
        return self.identity[0]

    @cached_property
    def ordered(self) -> Prepared:
        """In canonical order; its `user_ids` and `item_ids` point into the labels."""
        data, users, items = canonical(self.prepared.data, self.identity[1])
        ids = self.prepared
        return replace(ids, data=data, user_ids=ids.user_ids[users], item_ids=ids.item_ids[items])

    def summary(self) -> dict[str, Any]:
        data = self.prepared.data
        return {
            "fingerprint": self.fingerprint,
            "task": self.protocol.task,
            "task_reason": self.task_reason,
            "columns": self.columns,
            "rows_read": self.rows_read,
            "rows": len(data),
            "users": data.n_users,
            "items": data.n_items,
            "dropped": self.prepared.dropped,
            "user_share": round(data.n_users / self.unpruned.users, 4),
        }


def load(data: Any, options: DataOptions, download: bool = True) -> Dataset:
    from camels.data.reading.read import read

    return from_rows(read(data, options.get("columns"), download=download), options)


def protocol_for(task: str, options: DataOptions) -> Protocol:
    rules: dict[str, Any] = {name: value for name, value in options.items() if name not in ("task", "columns")}
    if isinstance(rules.get("split"), str):
        rules["split"] = rules["split"].lower()
    return Protocol(TASKS[task].name, **rules)


def from_rows(raw: RawRows, options: DataOptions, pruned: bool = True) -> Dataset:
    """With `pruned` off, every user stays, as for building a model."""
    task, feedback, reason = _choose_task(raw, options)
    protocol = protocol_for(task.name, options)
    everything = prepare(raw, feedback, task.base == "ranking", protocol.min_rating, protocol.split == "temporal")
    labels, rows_read, columns = (raw.user_labels, raw.item_labels), raw.rows_read, raw.columns
    del raw  # the rows as read are the largest thing in memory
    prepared = prune(everything, protocol.min_user_rows, protocol.max_user_rows) if pruned else everything
    _check_usable(prepared, task)
    if pruned and protocol.split == "temporal":
        later_rows(prepared.data)  # refuses times that cannot be split
    return Dataset(protocol, prepared, everything.data.shape, *labels, rows_read, columns, reason)


def _choose_task(raw: RawRows, options: DataOptions) -> tuple[Task, Feedback, str]:
    feedback, reason = feedback_of(raw)
    thresholded = options.get("min_rating") is not None
    if asked := options.get("task"):
        task = TASKS[asked]
    elif feedback == "unclear" and not thresholded:
        raise InputError(f"{reason}; choose with --task rating or --task ranking")
    else:
        task = TASKS["rating" if feedback == "ratings" and not thresholded else "ranking"]
    if task.base == "rating" and thresholded:
        raise InputError("--min-rating applies to --task ranking only")
    if task.base == "rating" or thresholded:
        if feedback == "unary":
            raise InputError(f"{reason}, so there are no ratings; this is implicit feedback, for --task ranking")
        feedback = "ratings"
    return task, "counts" if feedback == "unclear" else feedback, "as asked" if asked or thresholded else reason


def _check_usable(prepared: Prepared, task: Task) -> None:
    data: Interactions = prepared.data
    if len(data) < FEWEST_ROWS or min(data.n_users, data.n_items) < 2:
        dropped = "; ".join(f"{rows:,} dropped: {reason}" for reason, rows in prepared.dropped.items())
        pruned = any(reason.startswith("user with") for reason in prepared.dropped)
        raise InputError(
            f"too little data: {len(data)} rows, {data.n_users} users and {data.n_items} items are left"
            + (f" ({dropped})" if dropped else "")
            + f", and {FEWEST_ROWS} rows, 2 users and 2 items are needed"
            + ("; check --columns, or change --min-user-rows or --max-user-rows" if pruned else "")
        )
    if task.base == "rating" and data.scale[0] == data.scale[1]:
        raise InputError(f"every rating that is left is {data.scale[0]:g}; use --task ranking")
