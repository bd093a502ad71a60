"""Where advice comes from: a release, and the user's own records."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from camels.errors import CamelsError
from camels.protocol.definition import Protocol
from camels.protocol.tasks import TASKS
from camels.records import store
from camels.records.merge import build_tables, join
from camels.records.table import ScoreTable
from camels.selection.learners import OURS, learner_for
from camels.selection.model import Model
from camels.selection.release import Release, open_release

FEWEST_DATASETS = 10  # for a protocol's own model to be preferred to the default protocol's


@dataclass(frozen=True)
class Knowledge:
    release: Release
    private: list[ScoreTable]
    learner: Any = None
    local: bool = True  # whether what `evaluate` measured on this machine counts

    @classmethod
    def open(
        cls, model: str | PathLike[str] | None = None, records: str | PathLike[str] | None = None, learner: Any = None
    ) -> "Knowledge":
        private = [] if records is None else build_tables(store.read_donations(Path(records)))
        return cls(open_release(model), private, learner, local=model is None)

    def table(self, protocol: Protocol) -> ScoreTable | None:
        tables = [self.release.table(protocol), *(table for table in self.private if table.protocol == protocol)]
        return join([table for table in tables if table is not None])

    def learned(self, protocol: Protocol, metrics: tuple[str, ...]) -> tuple[ScoreTable, Model]:
        """For this protocol if it has enough records, or else for the nearest that has more. No `metrics` means all."""
        nearest = dict.fromkeys((protocol, Protocol(protocol.task), Protocol(TASKS[protocol.task].base)))
        tables = [table for table in map(self.table, nearest) if table is not None]
        if not tables:
            raise CamelsError(f"there are no records for the task {protocol.task} to learn from; run `camels evaluate`")
        table = max(tables, key=lambda table: min(len(table), FEWEST_DATASETS))
        learner = learner_for(self.learner or self.release.manifest.get("learner"))
        if learner is OURS and table is self.release.table(table.protocol):
            return table, self.release.model(table.protocol)
        return table, Model.fit(table, learner, metrics or None)

    def measured(self, protocol: Protocol, fingerprint: str, fresh: list[Any] | None = None) -> ScoreTable | None:
        """The one row of this data set. What was measured here fills in what the shared records lack."""
        table = self.table(protocol)
        shared = None if table is None else table.find(fingerprint)
        own = store.records_of(store.local_folder(), fingerprint, protocol) if self.local else []
        latest = build_tables(map(store.Donation, fresh or []))
        # The newest of the longest runs stands: a median would mix an algorithm with what it was before an edit.
        own.sort(key=lambda record: max((result.get("folds", 0) for result in record["results"]), default=0))
        earlier = [table for record in reversed(own) for table in build_tables([store.Donation(record)])]
        return join([*latest, *filter(None, [shared]), *earlier])

    def named(self, name: str, protocols: list[Protocol]) -> ScoreTable | None:
        """The reproduced row of that name. Anyone can type a name, so it counts only where the data was checked."""
        for table in filter(None, map(self.table, protocols)):
            rows = [
                row
                for row, listing in enumerate(table.datasets)
                if listing.reproduced and listing.label.lower() == name.lower()
            ]
            if rows:
                return table.take(np.array(rows[:1]))
        return None
