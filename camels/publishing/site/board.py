"""A leaderboard: the scores of one protocol, with the addresses and groups that pages need."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from camels.protocol.definition import Protocol
from camels.protocol.metrics import METRICS
from camels.protocol.tasks import TASKS
from camels.publishing.site.standings import Standings
from camels.records.table import ScoreTable
from camels.selection.examples import columns

# Each band's id, label and upper end.
BANDS = {
    "size": [
        ("tiny", "under 10,000 rows", 1e4),
        ("small", "10,000 to 100,000 rows", 1e5),
        ("medium", "100,000 to 1 million rows", 1e6),
        ("large", "1 million rows or more", np.inf),
    ],
    "density": [
        ("very-sparse", "under 0.1% filled", 1e-3),
        ("sparse", "0.1% to 1% filled", 1e-2),
        ("dense", "1% to 10% filled", 1e-1),
        ("very-dense", "10% filled or more", np.inf),
    ],
}


def slugs(names: Iterable[str], length: int = 60) -> dict[str, str]:
    """Distinct file names that are safe on any system, whatever the names hold."""
    plain = {name: re.sub(r"[^a-z0-9]+", "-", name.lower())[:length].strip("-") for name in names}
    taken = Counter(plain.values())
    reserved = re.compile(r"|index|readme|con|prn|aux|nul|(com|lpt)\d")
    return {
        name: slug if taken[slug] == 1 and not reserved.fullmatch(slug) else f"{slug}_{_digest(name)}"
        for name, slug in plain.items()
    }


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Board:
    table: ScoreTable
    slug: str

    @property
    def title(self) -> str:
        """The task, and how the protocol differs from the default."""
        protocol, default = self.table.protocol, asdict(Protocol(self.table.protocol.task))
        changes = [
            f"{name.replace('_', ' ')} {value}" for name, value in asdict(protocol).items() if value != default[name]
        ]
        return protocol.task.capitalize() + (f" ({', '.join(changes)})" if changes else "")

    @cached_property
    def metrics(self) -> list[str]:
        """Those whose direction is known, the task's own first."""
        task = TASKS.find(self.table.protocol.task)
        known = [metric.name for metric in METRICS.all() if metric.name in self.table.metrics]
        return sorted(known, key=lambda name: task is None or name != task.metric)

    @property
    def metric(self) -> str:
        return self.metrics[0]

    @cached_property
    def standings(self) -> Standings:
        return Standings.of(self.table, self.metric)

    @cached_property
    def order(self) -> list[dict[str, Any]]:
        return [entry | {"algorithm": self.table.algorithms[int(entry["column"])]} for entry in self.standings.order()]

    @cached_property
    def pages(self) -> list[str]:
        """Each data set's page, without a suffix. A name is a donor's text and may change, so it is not used."""
        names = slugs((listing.fingerprint for listing in self.table.datasets), 12)
        return [f"datasets/{self.slug}/{slug}" for slug in names.values()]

    @cached_property
    def domains(self) -> list[str]:
        """`e-commerce: toys` counts as `e-commerce`."""
        return [(listing.domain or "").partition(":")[0].strip() or "not stated" for listing in self.table.datasets]

    @cached_property
    def sizes(self) -> dict[str, np.ndarray]:
        features = columns(self.table)
        counts = {name: features[name] for name in ("rows", "users", "items")}
        return counts | {"density": counts["rows"] / counts["users"] / counts["items"]}

    def bands(self, kind: str) -> np.ndarray:
        """Each data set's place in BANDS[kind]."""
        values = self.sizes["rows" if kind == "size" else kind]
        return np.digitize(values, [upper for _, _, upper in BANDS[kind][:-1]])


def boards_of(tables: Iterable[ScoreTable]) -> list[Board]:
    """A task's address goes to its default protocol, or else to its largest."""
    tasks = [task.name for task in TASKS.built_in()]

    def precedence(table: ScoreTable) -> tuple[Any, ...]:
        task = table.protocol.task
        return [*tasks, task].index(task), task, table.protocol != Protocol(task), -len(table)

    boards: dict[str, Board] = {}
    for table in sorted(tables, key=precedence):
        task = table.protocol.task
        slug = task if task in tasks and task not in boards else f"{slugs([task])[task]}-{table.protocol.hash[:8]}"
        if (board := Board(table, slug)).metrics:
            boards[slug] = board
    return list(boards.values())
