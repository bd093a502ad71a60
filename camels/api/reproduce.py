"""The part of `verify` that finds each record's data and runs it again."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from camels.api.batch import read_manifest
from camels.api.options import RunOptions, limits_of, pool_of
from camels.errors import CamelsError, InputError
from camels.evaluation.jobs import Pool
from camels.progress import note
from camels.protocol.dataset import DataOptions, Dataset, load
from camels.protocol.definition import Protocol
from camels.protocol.splits import FOLDS
from camels.protocol.tasks import TASKS
from camels.recommenders.portfolio import ALGORITHMS, SETS, Choice, choose, listed
from camels.records import marks
from camels.records.parsing import parse, read_bytes
from camels.records.problems import WHOLE_FILE, Problem
from camels.records.record import About, Record
from camels.records.reproduction import reproduce
from camels.records.verification import folder_of, is_marked

Waiting = dict[Protocol, dict[Path, Record]]


@dataclass
class Rerun:
    algorithms: Choice
    folds: int | None
    mark: bool
    options: RunOptions
    problems: list[Problem] = field(default_factory=list)
    reproduced: list[str] = field(default_factory=list)
    marks: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.folds is not None and not 1 <= self.folds <= FOLDS:
            raise InputError(f"--folds must be from 1 to {FOLDS}")
        self.names  # noqa: B018  (a misspelt id fails before any data is read)

    @cached_property
    def names(self) -> list[str] | None:
        """Ids of any task, since one run may cover records of several."""
        if self.algorithms is None:
            return None
        names = []
        for entry in listed(self.algorithms):
            word = entry.strip() if isinstance(entry, str) else entry.name
            if tasks := [TASKS[task] for task in SETS if word.lower() in ("all", *SETS[task])]:
                names += [algorithm.name for task in tasks for algorithm in choose(task, word)]
            elif word:
                names.append(ALGORITHMS[word].name)
        return names

    def with_data(self, paths: list[Path], data: Any, named: set[Path]) -> None:
        """A record that was `named` must be of this data; of a folder's records, some must."""
        unmatched: dict[Path, str] = {}
        failures, waiting = [], _by_protocol(paths)
        with pool_of(self.options) as pool:
            for protocol, records in waiting.items():
                try:
                    dataset = self._load(data, protocol)
                except InputError as error:  # perhaps only under this protocol, as clicks are for a rating record
                    failures.append(error)
                    unmatched |= dict.fromkeys(records, f"the data does not fit the record's protocol: {error}")
                    continue
                self._check_matching(records, dataset, pool)
                unmatched |= dict.fromkeys(records, f"is not that of the data, {dataset.fingerprint}")
        if failures and len(failures) == len(waiting):
            raise failures[0]
        if not paths:
            raise InputError("there is no record to compare the data with")
        blamed = [path for path in unmatched if path in named or len(unmatched) == len(paths)]
        self.problems += [Problem(str(path), "fingerprint", unmatched[path]) for path in blamed]

    def with_manifest(self, paths: list[Path], manifest: Path) -> None:
        """Records that are marked already are passed over, and so is a row whose name only such records have."""
        entries, done = read_manifest(manifest, About()), {path for path in paths if is_marked(path, marks.REPRODUCED)}
        waiting = _by_protocol([path for path in paths if path not in done])
        settled = _labels(_by_protocol(sorted(done))) - _labels(waiting)
        with pool_of(self.options) as pool:
            for number, entry in enumerate(entries, 1):
                for protocol, records in waiting.items():
                    if not records or (entry.about.name, protocol.task) in settled:
                        continue
                    if (entry.task or protocol.task).lower() != protocol.task.lower():
                        continue
                    note(f"[{number}/{len(entries)}] {entry.path.name} {protocol.task}")
                    try:
                        self._check_matching(records, self._load(entry.path, protocol), pool)
                    except CamelsError as error:
                        note(f"  {error}")
                        if entry.task or not entry.path.exists() or not isinstance(error, InputError):
                            self.problems.append(Problem(str(entry.path), WHOLE_FILE, str(error)))
        if left := sum(map(len, waiting.values())):
            note(f"{left} record(s) match no file of the manifest.")

    def _load(self, data: Any, protocol: Protocol) -> Dataset:
        rules = {name: value for name, value in vars(protocol).items() if name in DataOptions.__optional_keys__}
        return replace(
            load(data, cast(DataOptions, rules | {"columns": self.options.get("columns")})), protocol=protocol
        )

    def _check_matching(self, records: dict[Path, Record], dataset: Dataset, pool: Pool) -> None:
        """Takes the records of this data out of `records`."""
        for path in [path for path, record in records.items() if record["fingerprint"] == dataset.fingerprint]:
            record = records.pop(path)
            faults, checked = reproduce(record, dataset, self.names, self.folds, pool, limits_of(self.options))
            self.problems += [Problem(str(path), *fault) for fault in faults]
            if not faults:
                self.reproduced.append(str(path))
                if self.mark:
                    self.marks.append(str(marks.write_mark(folder_of(path), marks.REPRODUCED, record["id"], checked)))


def _by_protocol(paths: list[Path]) -> Waiting:
    grouped: Waiting = {}
    for path in paths:
        record = parse(read_bytes(path))
        grouped.setdefault(Protocol.from_json(record["protocol"]), {})[path] = record
    return grouped


def _labels(grouped: Waiting) -> set[tuple[str, str]]:
    records = [record for group in grouped.values() for record in group.values()]
    return {
        (record["dataset"]["name"], record["protocol"]["task"]) for record in records if "name" in record["dataset"]
    }
