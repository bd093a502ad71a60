"""The user's own ids, and the positions that they stand for."""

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


@dataclass(frozen=True)
class Labels:
    given: list[Label]

    def __len__(self) -> int:
        return len(self.given)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {_key(label): place for place, label in enumerate(self.given)}

    def places(self, labels: Iterable[Any]) -> np.ndarray:
        """Every unknown id gets the place after the last."""
        known, unknown = self._places, len(self)
        # Our CSV files put an apostrophe before an id that a spreadsheet would run as a formula.
        found = (known.get(key, known.get(key.removeprefix("'"), unknown)) for key in map(_key, labels))
        return np.fromiter(found, np.int32)

    def at(self, places: np.ndarray) -> list[Label]:
        return [self.given[place] for place in places.tolist()]
