"""A pull request read as data, straight from git's objects: nothing of it is checked out or run."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from camels.errors import InputError
from camels.records import marks
from camels.records.checks import all_faults, soundness_faults
from camels.records.git import git
from camels.records.parsing import LINK, check_size, parse
from camels.records.problems import WHOLE_FILE, Problem, UnreadableError
from camels.records.record import Record, record_path
from camels.records.store import Donation

FOLDER = "records"
MOST_FILES = 300  # what GitHub shows of one pull request
CHANGES = {"M": "edits", "D": "deletes", "T": "replaces"}


class Review(NamedTuple):
    files: int
    problems: list[Problem]
    records: dict[str, Record]  # the sound ones, by path
    earlier: dict[str, list[Donation]]  # those of the same data and protocol on the base branch


@dataclass(frozen=True)
class Commit:
    clone: Path
    sha: str

    @classmethod
    def named(cls, clone: Path, name: str) -> "Commit":
        try:
            found = git(clone, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
        except InputError:
            raise InputError(f"{name} is not a commit in the git repository at {clone.absolute()}") from None
        return cls(clone, found.decode().strip())

    @cached_property
    def paths(self) -> set[str]:
        listed = git(self.clone, "ls-tree", "-r", "-z", "--name-only", "--full-tree", self.sha, "--", FOLDER)
        return set(os.fsdecode(listed).split("\0"))

    def has_mark(self, kind: str, record_id: str) -> bool:
        return f"{FOLDER}/{marks.mark_path(kind, record_id)}" in self.paths

    def read(self, path: str) -> bytes:
        check_size(int(git(self.clone, "cat-file", "-s", f"{self.sha}:{path}")))
        return git(self.clone, "cat-file", "blob", f"{self.sha}:{path}")


def review(clone: Path, base_name: str, head_name: str) -> Review:
    """What `head` changes since it left `base`."""
    base, head = Commit.named(clone, base_name), Commit.named(clone, head_name)
    start = git(clone, "merge-base", base.sha, head.sha).decode().strip()
    options = "-r", "-z", "--no-renames", "--ignore-submodules=none"
    fields = os.fsdecode(git(clone, "diff-tree", *options, start, head.sha)).split("\0")[:-1]
    changes = {path: how.split() for how, path in zip(fields[::2], fields[1::2], strict=True)}
    if not 0 < len(changes) <= MOST_FILES:
        message = f"changes {len(changes):,} files, and a donation adds 1 to {MOST_FILES} records"
        return Review(len(changes), [Problem(head_name, "(pull request)", message)], {}, {})
    problems, records = [], {}
    for path, (_, mode, _, _, change) in changes.items():
        try:
            _check_change(path, mode, change)
            record = parse(head.read(path))
            faults = all_faults(record, PurePosixPath(path)) or _novelty_faults(record, path, base)
        except UnreadableError as error:
            faults = [(WHOLE_FILE, str(error))]
        problems += [Problem(path, *fault) for fault in faults]
        if not faults:
            records[path] = record
    return Review(len(changes), problems, records, {path: _earlier(base, record) for path, record in records.items()})


def _check_change(path: str, mode: str, change: str) -> None:
    if change != "A":
        raise UnreadableError(f"a donation only adds records, and this one {CHANGES.get(change, 'changes')} a file")
    if mode != "100644":
        raise UnreadableError(LINK if mode == "120000" else "is not a plain file without the executable bit")
    if marks.kind_and_id(PurePosixPath(path)):
        raise UnreadableError("only maintainers mark a record reproduced or retracted")
    if not (path.startswith(f"{FOLDER}/") and path.endswith(".json")):
        raise UnreadableError(f"a donation adds nothing but records under {FOLDER}/")


def _novelty_faults(record: Record, path: str, base: Commit) -> list[tuple[str, str]]:
    if path != (place := f"{FOLDER}/{record_path(record)}"):
        return [("(path)", f"by its content, the record belongs at {place}")]
    if base.has_mark(marks.RETRACTED, record["id"]):
        return [("id", "this record was retracted")]
    return [("id", "this record is there already")] if path in base.paths else []


def _earlier(base: Commit, record: Record) -> list[Donation]:
    found, folder = [], f"{FOLDER}/{record_path(record).parent}/"
    for path in sorted(path for path in base.paths if path.startswith(folder)):
        try:
            other = parse(base.read(path))
        except UnreadableError:
            continue
        if soundness_faults(other) or base.has_mark(marks.RETRACTED, other["id"]):
            continue
        if (other["fingerprint"], other["protocol"]) == (record["fingerprint"], record["protocol"]):
            found.append(Donation(other, base.has_mark(marks.REPRODUCED, other["id"])))
    return found
