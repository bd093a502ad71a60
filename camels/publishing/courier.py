"""Sending records on a donor's behalf: checked first, only with consent, and never at the cost of the records."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from camels.errors import CamelsError, InputError
from camels.files import home
from camels.progress import note
from camels.protocol.tasks import TASKS, Task
from camels.publishing.github import connect
from camels.publishing.outgoing import disclosure, manual_steps, without_plugins
from camels.publishing.pull_request import Target, look_up, open_pull_request
from camels.publishing.review import MOST_FILES
from camels.publishing.server import api_url, find_repository, find_token, named_repository
from camels.recommenders.algorithm import Algorithm
from camels.recommenders.portfolio import ALGORITHMS
from camels.records import store
from camels.records.checks import all_faults
from camels.records.parsing import parse
from camels.records.record import Record

Answer = bool | Callable[[str], bool]  # given beforehand, or a function that puts the question to someone


@dataclass
class Courier:
    repository: str | None
    target: Target | None = None

    @classmethod
    def prepare(cls, repo: str | None, count: int) -> "Courier":
        """Trouble with the server is told now, while it can still be mended, and does not stop the evaluation."""
        if count > MOST_FILES:
            raise InputError(f"one pull request takes {MOST_FILES} records at most; split the manifest")
        api_url()
        courier = cls(named_repository(repo))
        try:
            courier._find_target()
        except CamelsError as error:
            note(f"As things stand, no pull request can be opened: {error}. The record will be written anyway.")
        return courier

    @property
    def takes_plugins(self) -> bool:
        """A private instance can install its members' plugins."""
        return self.target is not None and self.target.private

    def sendable(self, task: Task, algorithms: list[Algorithm]) -> list[Algorithm]:
        if self.takes_plugins:
            return algorithms
        built_in = [algorithm for algorithm in algorithms if algorithm in ALGORITHMS.built_in()]
        if not built_in or task not in TASKS.built_in():
            raise InputError("only a private repository takes a plugin's algorithms and tasks; use --out instead")
        if others := [algorithm.name for algorithm in algorithms if algorithm not in built_in]:
            note(f"Left out, since only a private repository takes plugins: {', '.join(others)}.")
        return built_in

    def deliver(self, paths: list[Path], yes: Answer) -> dict[str, Any]:
        """The paths of the records as sent, and the pull request's address."""
        records = dict(filter(None, map(self._outgoing, paths)))
        if not records:
            raise InputError("only a private repository takes a plugin's algorithms and tasks; use --out instead")
        address = None
        try:
            target = self.target or self._find_target()
            note(disclosure(target, records))
            if yes is False:
                raise InputError(
                    "nothing was sent, since there is no terminal to ask at; add --yes (yes=True) to agree"
                )
            if yes("Open this pull request?") if callable(yes) else yes:
                with connect(_token()) as github:
                    address = open_pull_request(github, target, list(records.values()))
            else:
                note("Nothing was sent.")
        except BaseException:
            note(manual_steps(self.repository, records))
            raise
        return {"records": list(map(str, records)), "pull_request": address}

    def _find_target(self) -> Target:
        self.repository = find_repository(self.repository)
        with connect(_token()) as github:
            self.target = look_up(github, self.repository)
        return self.target

    def _outgoing(self, path: Path) -> tuple[Path, Record] | None:
        record = parse(path.read_bytes())
        if not self.takes_plugins:
            reduced = without_plugins(record)
            own_task = record["protocol"]["task"] not in {task.name for task in TASKS.built_in()}
            if own_task or all(result["status"] != "ok" for result in reduced["results"]):
                note(f"Left out, since only a private repository takes plugins: {path}")
                return None
            if reduced != record:
                note(f"{path} stays here; a copy without the plugins' algorithms and metrics goes instead.")
                path, record = store.write(reduced, home() / "outgoing"), reduced
        for field, message in all_faults(record):
            raise CamelsError(f"{path} would be refused, so nothing was sent: {field}: {message}")
        return path, record


def _token() -> str:
    if (token := find_token()) is None:
        raise CamelsError("no GitHub token was found; set GH_TOKEN or run `gh auth login`")
    return token
