"""Verdicts on disk as they arrive, so that a search resumes however it was stopped."""

import hashlib
import json
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from camels.evaluation.cache import run_path
from camels.files import home, replacing
from camels.protocol.metrics import METRICS
from camels.protocol.tasks import TASKS
from camels.recommenders.algorithm import Algorithm
from camels.recommenders.portfolio import ALGORITHMS
from camels.selection.release import DAMAGE
from camels.tuning.attempt import GROUPS, Answers
from camels.tuning.history import Candidate, History, key_of
from camels.tuning.problem import Problem


@dataclass(frozen=True)
class Journal:
    folder: Path

    @classmethod
    def of(cls, problem: Problem, entries: Sequence[Algorithm], *choices: Any) -> "Journal":
        """One for each data set, measure, set of algorithms with their code, and the caller's `choices`."""
        task = problem.dataset.task
        code: list[Callable[..., Any]] = [m.compute for m in problem.metrics if m not in METRICS.built_in()]
        code += [] if task in TASKS.built_in() else [task.judge]
        versions = sorted(
            run_path(problem.test.key, entry, 0, code + ([] if entry in ALGORITHMS.built_in() else [entry.load()])).name
            + repr(entry.space)
            for entry in entries
        )
        described = json.dumps([versions, problem.measure.name, problem.measure.needs, choices])
        return cls(home() / "tuning" / hashlib.sha256(described.encode()).hexdigest()[:16])

    @property
    def _lines(self) -> Path:
        return self.folder / "verdicts.jsonl"

    def _answers_path(self, candidate: Candidate, fold: int) -> Path:
        return self.folder / f"{hashlib.sha256(key_of(candidate.algorithm).encode()).hexdigest()[:16]}-{fold}.npz"

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def append(self, candidate: Candidate) -> None:
        """Its latest verdict."""
        verdict = candidate.verdicts[-1]
        line = {
            "entry": candidate.entry,
            "name": candidate.algorithm.name,
            "settings": dict(candidate.algorithm.settings),
            "searched": candidate.searched,
            "fold": candidate.folds - 1,
            "scores": verdict.scores,
            "costs": verdict.costs,
            "at": candidate.finished_at,
        }
        self.folder.mkdir(parents=True, exist_ok=True)
        if verdict.answers is not None:
            arrays: dict[str, Any] = {
                name: part for name, part in verdict.answers._asdict().items() if part is not None
            }
            with replacing(self._answers_path(candidate, candidate.folds - 1)) as scratch, scratch.open("wb") as file:
                np.savez(file, **arrays)
        with self._lines.open("a", encoding="utf-8") as lines:
            lines.write("\n" + json.dumps(line))  # a line that was cut off then spoils no other

    def forget_answers(self, candidate: Candidate) -> None:
        for fold, verdict in enumerate(candidate.verdicts):
            if verdict.answers is not None:
                verdict.answers = None
                self._answers_path(candidate, fold).unlink(missing_ok=True)

    def read(self, problem: Problem, entries: Sequence[Algorithm]) -> History:
        """What is damaged is left out, and so is measured again."""
        history, by_name = History(), {entry.name: entry for entry in entries}
        for text in self._lines.read_bytes().splitlines() if self._lines.exists() else []:
            with suppress(*DAMAGE):
                line = json.loads(text)
                algorithm = replace(by_name[line["entry"]], name=line["name"], settings=line["settings"])
                verdict = problem.verdict(line["scores"], line["costs"])
                candidate = history.find(algorithm) or Candidate(algorithm, line["entry"], line["searched"])
                intact = np.isfinite(verdict.utility) and len(verdict.group_utilities) == GROUPS
                if line["fold"] == candidate.folds and intact:
                    candidate.finished_at = float(line["at"])
                    history.add(candidate).verdicts.append(verdict)
                    with np.load(self._answers_path(candidate, line["fold"]), allow_pickle=False) as stored:
                        verdict.answers = Answers(**stored)
        return history
