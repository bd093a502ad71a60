"""Every known algorithm, and the sets of them that commands run."""

from collections.abc import Iterable

from camels.errors import InputError
from camels.protocol.tasks import Task
from camels.recommenders import ranking_entries, rating_entries
from camels.recommenders.algorithm import Algorithm
from camels.registry import Registry

ALGORITHMS: Registry[Algorithm] = Registry("algorithm", lambda: [*rating_entries.ENTRIES, *ranking_entries.ENTRIES])

PAPER = [
    *(f"lenskit.{name}" for name in ("UserUser", "ItemItem", "BiasedMF", "BiasedSVD", "FunkSVD", "Bias")),
    *(f"surprise.KNN{name}" for name in ("Basic", "WithMeans", "WithZScore", "Baseline")),
    *(f"surprise.{name}" for name in ("NormalPredictor", "BaselineOnly", "SVD", "NMF", "SlopeOne", "CoClustering")),
]

# Chosen by benchmarks/choose_portfolio.py.
SETS: dict[str, dict[str, list[str]]] = {
    "rating": {"paper": PAPER, "default": PAPER, "quick": PAPER},
    "ranking": {"default": [], "quick": []},
}

Choice = str | Iterable[str | Algorithm] | None


def choose(task: Task, choice: Choice = None) -> list[Algorithm]:
    """Resolve ids and the names of sets (`default`, `quick`, `paper`, `all`), as a list or joined by commas."""
    wanted = ["default"] if choice is None else choice.split(",") if isinstance(choice, str) else choice
    chosen: dict[str, Algorithm] = {}
    for entry in wanted:
        for algorithm in _expand(task, entry.strip()) if isinstance(entry, str) else [entry]:
            if not task.accepts(*algorithm.tasks):
                raise InputError(f"{algorithm.name} is for {' or '.join(algorithm.tasks)}, and the task is {task.name}")
            chosen[algorithm.name] = algorithm
    if not chosen:
        raise InputError("--algorithms names nothing")
    return list(chosen.values())


def _expand(task: Task, name: str) -> list[Algorithm]:
    sets = SETS[task.base]
    if name.lower() == "all":
        return [algorithm for algorithm in ALGORITHMS.all() if task.accepts(*algorithm.tasks)]
    named = [ALGORITHMS[member] for member in sets.get(name.lower(), [name] if name else [])]
    if name.lower() == "default":
        built_in = {algorithm.name for algorithm in ALGORITHMS.built_in()}
        named += [algorithm for algorithm in _expand(task, "all") if algorithm.name not in built_in]
    return named
