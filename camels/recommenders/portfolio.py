"""Every known algorithm, and the sets of them that commands run."""

from collections.abc import Iterable

from camels.errors import InputError
from camels.protocol.tasks import Task
from camels.recommenders import ranking_entries, rating_entries
from camels.recommenders.algorithm import Algorithm
from camels.registry import Registry

ALGORITHMS: Registry[Algorithm] = Registry("algorithm", lambda: [*rating_entries.ENTRIES, *ranking_entries.ENTRIES])


def _named(library: str, names: str) -> list[str]:
    return [f"{library}.{name}" for name in names.split()]


PAPER = [algorithm.name for algorithm in rating_entries.PAPER]
# The leaders of benchmarks/choose_portfolio.py, and one of each kind of algorithm that people ask about.
SETS: dict[str, dict[str, list[str]]] = {
    "rating": {
        "default": [
            *PAPER,
            *_named("myfm", "BayesianMF BayesianMF:rank-4 BayesianMF:snapped"),
            *_named("myfm", "BayesianMF:implicit BayesianMF:implicit-snapped"),
            *_named("myfm", "OrderedProbit OrderedProbit:mean OrderedProbit:implicit OrderedProbit:implicit-mean"),
            *_named("surprise", "KNNBaseline:item-pearson KNNBaseline:user-pearson SVD:regularised"),
            "lenskit.Bias:damped",
        ],
        "quick": [
            *_named("myfm", "BayesianMF:implicit BayesianMF:implicit-snapped BayesianMF:rank-4"),
            *_named("surprise", "KNNBaseline:item-pearson BaselineOnly"),
        ],
        "paper": PAPER,
    },
    "ranking": {
        "default": [
            *_named("irspack", "EASE EASE:20 EASE:1000 EASE:dropout-200 SLIM SLIM:light TopPop PureSVD"),
            *_named("irspack", "iALS iALS:rank-16 iALS:rank-128 iALS:rank-256 iALS:regularised"),
            *_named("irspack", "ItemKNN:shrunk ItemKNN:asymmetric ItemKNN:bm25 JaccardKNN UserKNN UserKNN:wide"),
            *_named("irspack", "P3alpha RP3beta RP3beta:mild"),
            *_named("lenskit", "ImplicitMF BPR Random"),
            "sklearn.NMF",
        ],
        "quick": _named("irspack", "EASE:dropout-200 SLIM iALS:rank-128 UserKNN:wide RP3beta TopPop"),
    },
}

Choice = str | Algorithm | Iterable[str | Algorithm] | None


def listed(choice: str | Algorithm | Iterable[str | Algorithm]) -> Iterable[str | Algorithm]:
    return choice.split(",") if isinstance(choice, str) else [choice] if isinstance(choice, Algorithm) else choice


def choose(task: Task, choice: Choice = None) -> list[Algorithm]:
    """Resolve ids and the names of sets (`default`, `quick`, `paper`, `all`), as a list or joined by commas."""
    chosen: dict[str, Algorithm] = {}
    for entry in listed("default" if choice is None else choice):
        if not isinstance(entry, str | Algorithm):
            raise InputError(f"algorithms must be ids or of the class camels.Algorithm, not {entry!r:.60}")
        for algorithm in _expand(task, entry.strip()) if isinstance(entry, str) else [entry]:
            if not task.accepts(*algorithm.tasks):
                raise InputError(f"{algorithm.name} is for {' or '.join(algorithm.tasks)}, and the task is {task.name}")
            if chosen.setdefault(algorithm.name, algorithm) != algorithm:
                raise InputError(f"two different algorithms are named {algorithm.name}")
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
