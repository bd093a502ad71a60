"""Finished runs on disk, so that no work is done twice."""

import hashlib
import json
import marshal
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import cloudpickle

from camels.evaluation.jobs import Status
from camels.files import home, write_text
from camels.recommenders.algorithm import Algorithm

REVISION = 1  # raise when an adapter or a metric changes its results


@dataclass(frozen=True)
class Run:
    """One algorithm on one fold. After a timeout or memout, that cost is a lower bound."""

    status: Status
    scores: dict[str, float] = field(default_factory=dict)
    fallback_share: float = 0
    fit_seconds: float = 0
    score_seconds: float = 0
    memory_mb: float = 0
    message: str = ""


@cache
def library_version(library: str) -> str:
    from importlib.metadata import PackageNotFoundError, version

    try:
        return version(library) if library else ""
    except PackageNotFoundError:
        return ""


def run_path(bench_key: str, algorithm: Algorithm, fold: int, own_code: Iterable[Callable[..., Any]]) -> Path:
    """`own_code` is the user's functions: editing one must not bring back the old one's scores."""
    described = [
        REVISION,
        bench_key,
        algorithm.name,
        dict(algorithm.settings),
        library_version(algorithm.library),
        fold,
    ]
    digest = hashlib.sha256(json.dumps(described, sort_keys=True).encode())
    for function in own_code:
        digest.update(cloudpickle.dumps(function) + marshal.dumps(getattr(function, "__code__", None), 2))
    return home() / "runs" / bench_key[:16] / f"{digest.hexdigest()[:32]}.json"


def recall(path: Path, seconds: float, memory_mb: float) -> Run | None:
    """The stored run, unless it is damaged or failed under tighter limits than these."""
    try:
        stored = json.loads(path.read_bytes())
        run = Run(**stored["run"])
        if stored["checksum"] != _checksum(run):
            return None
    except (OSError, ValueError, TypeError, KeyError, RecursionError):
        return None
    outgrown = {"timeout": seconds > run.fit_seconds, "memout": memory_mb > run.memory_mb}
    return None if outgrown.get(run.status) else run


def remember(path: Path, run: Run) -> None:
    if run.status not in ("crash", "other"):  # these may be accidents, so they are tried again
        write_text(path, json.dumps({"run": asdict(run), "checksum": _checksum(run)}))


def _checksum(run: Run) -> str:
    return hashlib.sha256(json.dumps(asdict(run), sort_keys=True).encode()).hexdigest()[:16]
