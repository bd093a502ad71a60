"""The user's own ids, and the positions that they stand for."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

Label = int | str


def _key(label: Any) -> str:
    """7, 7.0 and " 7" are one id, as they are when data is read."""
    if isinstance(label, float | np.floating) and label.is_integer():
        label = int(label)
    return unicodedata.normalize("NFC", str(label).strip()).replace("\u00a0", " ")


def _plain(key: str) -> str:
    """Without what saving may have added: our apostrophe before a formula, or the .0 of a column of floats."""
    saved = re.fullmatch(r"'('*[=+\-@].*)|(-?\d+)\.0", key, re.DOTALL)
    return key if saved is None else saved[1] or saved[2]


def is_many(ids: Any) -> bool:
    return not isinstance(ids, str) and bool(np.iterable(ids))


@dataclass(frozen=True)
class Labels:
    given: list[Label]

    def __len__(self) -> int:
        return len(self.given)

    @cached_property
    def _places(self) -> dict[str, int]:
        exact = {_key(label): place for place, label in enumerate(self.given)}
        return {_plain(key): place for key, place in exact.items() if key.endswith(".0")} | exact

    def places(self, labels: Iterable[Any]) -> np.ndarray:
        """Every unknown id gets the place after the last."""
        known, unknown = self._places, len(self)
        found = (known[key] if key in known else known.get(_plain(key), unknown) for key in map(_key, labels))
        return np.fromiter(found, np.int32)

    def at(self, places: np.ndarray) -> list[Label]:
        return [self.given[place] for place in places.tolist()]
