"""Everything that changes the meaning of a score."""

import hashlib
import math
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import rfc8785

from camels.errors import InputError

SPLITS = ("random", "temporal")


@dataclass(frozen=True)
class Protocol:
    """Scores are compared and learned from together only under one hash."""

    task: str
    split: str = "random"
    min_rating: float | None = None  # None: a count above 0, or a rating above the middle of the scale
    min_user_rows: int = 5
    max_user_rows: int = 1000
    seed: int = 2022
    version: int = 1

    def __post_init__(self) -> None:
        if self.split not in SPLITS:
            raise InputError(f"--split must be {' or '.join(SPLITS)}, not {self.split!r}")
        if not 1 <= self.min_user_rows <= self.max_user_rows < 2**53:
            raise InputError("--min-user-rows must be at least 1 and at most --max-user-rows")
        if self.min_rating is not None and not math.isfinite(self.min_rating):
            raise InputError("--min-rating must be a finite number")

    @cached_property
    def hash(self) -> str:
        return hashlib.sha256(rfc8785.dumps(asdict(self))).hexdigest()

    def to_json(self) -> dict[str, Any]:
        return {"hash": self.hash, **asdict(self)}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Protocol":
        return cls(**{name: value for name, value in fields.items() if name != "hash"})
