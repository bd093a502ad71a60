"""Records as files in a folder."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from camels.errors import InputError
from camels.files import home, write_text
from camels.protocol.definition import Protocol
from camels.records.problems import UnreadableError
from camels.records.record import Record, dataset_folder, record_id, record_path, render


class Donation(NamedTuple):
    """A record with what only its repository knows."""

    record: Record
    reproduced: bool = False
    added_by: str = ""  # according to git
    rerun: tuple[str, ...] = ()  # the algorithms that were run again to reproduce it


def local_folder() -> Path:
    """Where `evaluate` keeps its records."""
    return home() / "records"


def write(record: Record, folder: Path) -> Path:
    path = folder / record_path(record)
    write_text(path, render(record))
    return path


def files_under(folder: Path) -> Iterator[Path]:
    """In order, without hidden ones. A link to a folder is listed, not followed."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if not entry.name.startswith("."):
            yield from files_under(Path(entry)) if entry.is_dir(follow_symlinks=False) else [Path(entry)]


def read_donations(folder: Path) -> list[Donation]:
    """Every record that is not retracted, in the order of their paths. An unsound one is an error."""
    from camels.records import git, marks, parsing
    from camels.records.checks import soundness_faults

    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder of records")
    paths = list(files_under(folder))
    marked = {found: path for path in paths if (found := marks.kind_and_id(path))}
    added_by, donations = git.adders(folder), {}
    for path in paths:
        if path.suffix != ".json" or (marks.RETRACTED, path.stem) in marked:
            continue
        try:
            record = parsing.parse(parsing.read_bytes(path))
            if faults := soundness_faults(record):
                raise UnreadableError(": ".join(faults[0]))
            donation = Donation(record, added_by=added_by.get(path.name, ""))
            if mark := marked.get((marks.REPRODUCED, record["id"])):
                path = mark
                donation = donation._replace(reproduced=True, rerun=tuple(marks.read_mark(mark)["algorithms"]))
        except UnreadableError as error:
            raise InputError(f"{path}: {error}; `camels verify {folder}` lists every problem") from None
        if (marks.RETRACTED, record["id"]) not in marked:
            donations[record["id"]] = donation
    return list(donations.values())


def revision(folder: Path) -> int:
    """A count that grows with every donation, mark and retraction, even if the retracted file is then deleted."""
    from camels.records.marks import kind_and_id

    paths = list(files_under(folder))
    marked = {found for path in paths if (found := kind_and_id(path))}
    return len(marked) + len({path.stem for path in paths if path.suffix == ".json"} | {name for _, name in marked})


def records_of(folder: Path, fingerprint: str, protocol: Protocol) -> list[Record]:
    """The intact records of one data set, found by their path, the oldest first."""
    found, paths = [], []
    with suppress(OSError):
        paths = sorted((folder / dataset_folder(protocol.task, fingerprint)).glob("*.json"))
    for path in paths:
        with suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
            record = json.loads(path.read_bytes())
            same = (record["fingerprint"], record["protocol"]["hash"]) == (fingerprint, protocol.hash)
            if same and record["id"] == record_id(record):
                found.append((path.stat().st_mtime_ns, record))
    return [record for _, record in sorted(found, key=lambda dated: dated[0])]
