"""All records of one protocol as arrays: a row for each data set."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, get_args

import numpy as np

from camels.evaluation.jobs import Status
from camels.files import replacing
from camels.protocol.definition import Protocol

STATUSES: tuple[Status, ...] = get_args(Status)
OK, NOT_RUN = STATUSES.index("ok"), -1
COSTS = ("fit_seconds", "score_seconds", "memory_mb")


class Listing(NamedTuple):
    """What is known of a data set beside its numbers. All text but the hashes and paths is a donor's."""

    fingerprint: str
    name: str | None
    family: str  # the data set's own fingerprint where nobody named one
    domain: str | None
    credit: str | None
    public: bool
    reproduced: bool
    weight: float  # in learning; a family weighs 1 at most, and its samples as much again
    records: list[str]  # paths in the records folder
    donors: list[str]  # those who asked for credit
    rerun: Sequence[str] = ()  # the algorithms that were run again to reproduce it
    sample_of: str | None = None  # a sample is learned from, but is neither judged on nor shown

    @property
    def label(self) -> str:
        return self.name or f"unnamed-{self.fingerprint[:8]}"


@dataclass(frozen=True)
class ScoreTable:
    """NaN marks what is unknown. After a timeout or memout, that one cost is a lower bound."""

    protocol: Protocol
    datasets: list[Listing]
    algorithms: list[str]
    metrics: list[str]
    fold_metrics: list[str]
    feature_names: list[str]
    features: np.ndarray  # data set x feature
    status: np.ndarray  # data set x algorithm: a place in STATUSES, or NOT_RUN
    scores: np.ndarray  # data set x algorithm x metric
    fold_scores: np.ndarray  # data set x algorithm x fold metric x fold
    costs: np.ndarray  # data set x algorithm x COSTS
    limits: np.ndarray  # data set x (seconds, megabytes)

    def __len__(self) -> int:
        return len(self.datasets)

    @cached_property
    def families(self) -> np.ndarray:
        return np.array([listing.family for listing in self.datasets])

    @cached_property
    def weights(self) -> np.ndarray:
        return np.array([listing.weight for listing in self.datasets])

    @cached_property
    def whole(self) -> np.ndarray:
        """Which data sets are not samples of others."""
        return np.array([listing.sample_of is None for listing in self.datasets], bool)

    def values(self, name: str) -> np.ndarray:
        """Data set x algorithm values of a metric or a cost, for the runs that succeeded."""
        values = self.costs[:, :, COSTS.index(name)] if name in COSTS else self.scores[:, :, self.metrics.index(name)]
        return np.where(self.status == OK, values.astype(float), np.nan)

    def features_of(self, row: int) -> dict[str, float]:
        named = zip(self.feature_names, self.features[row].tolist(), strict=True)
        return {name: value for name, value in named if not np.isnan(value)}

    def take(self, rows: np.ndarray) -> "ScoreTable":
        """Some data sets, by mask or position."""
        datasets = [self.datasets[row] for row in np.arange(len(self))[rows]]
        return replace(self, datasets=datasets, **{name: array[rows] for name, array in self._arrays().items()})

    def find(self, fingerprint: str) -> "ScoreTable | None":
        """The one row of a data set."""
        return self.take(np.array([listing.fingerprint == fingerprint for listing in self.datasets])) or None

    def save(self, path: Path) -> None:
        arrays = self._arrays()
        labels = {field.name: getattr(self, field.name) for field in fields(self) if field.name not in arrays}
        labels |= {"protocol": self.protocol.to_json(), "datasets": [row._asdict() for row in self.datasets]}
        save_arrays(path, labels, arrays)

    @classmethod
    def load(cls, path: Path) -> "ScoreTable":
        labels, arrays = load_arrays(path)
        labels["protocol"] = Protocol.from_json(labels["protocol"])
        labels["datasets"] = [Listing(**row) for row in labels["datasets"]]
        return cls(**labels | arrays)

    def _arrays(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self) if field.type is np.ndarray}


def save_arrays(path: Path, labels: Any, arrays: dict[str, Any]) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, labels=np.frombuffer(json.dumps(labels).encode(), np.uint8), **arrays)


def load_arrays(path: Path) -> tuple[Any, dict[str, np.ndarray]]:
    with np.load(path, allow_pickle=False) as stored:
        arrays = dict(stored)
    return json.loads(arrays.pop("labels").tobytes()), arrays


def count_datasets(tables: list[ScoreTable]) -> int:
    """Once for each protocol, and without samples."""
    return sum(int(table.whole.sum()) for table in tables)


def without_samples(tables: list[ScoreTable]) -> list[ScoreTable]:
    """A table of nothing but samples is dropped."""
    return [table.take(table.whole) for table in tables if table.whole.any()]
