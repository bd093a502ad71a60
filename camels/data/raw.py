"""Rows as they were read, before the protocol's rules apply."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import numpy as np

if TYPE_CHECKING:
    import pyarrow as pa

# What the value column's header says it holds; "unnamed" where there is no header.
ValueKind = Literal["rating", "count", "other", "unnamed"]


@dataclass(frozen=True)
class RawRows:
    users: np.ndarray  # int32 positions in user_labels
    items: np.ndarray
    user_labels: "pa.Array"  # ids as the user gave them
    item_labels: "pa.Array"
    values: np.ndarray | None  # float32, NaN where empty
    times: np.ndarray | None  # float64 Unix seconds, NaN where empty
    value_kind: ValueKind = "unnamed"
    columns: dict[str, str] = field(default_factory=dict)  # role -> what was taken for it, for the summary
    dropped: dict[str, int] = field(default_factory=dict)  # reason -> rows that the reader left out

    @property
    def rows_read(self) -> int:
        return len(self.users) + sum(self.dropped.values())
