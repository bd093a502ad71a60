"""The algorithms that CaMeLS knows."""

from typing import Any

from camels.api.keywords import checked
from camels.evaluation.cache import library_version
from camels.protocol.tasks import TASKS
from camels.recommenders.portfolio import ALGORITHMS, SETS, choose


@checked
def algorithms(task: str | None = None) -> dict[str, Any]:
    """Every algorithm, or those of one task, with its settings and the sets that it belongs to."""
    members = {
        name: {a.name for base in SETS if name in SETS[base] for a in choose(TASKS[base], name)}
        for name in SETS["rating"]
    }
    return {
        "algorithms": [
            {
                "algorithm": algorithm.name,
                "tasks": list(algorithm.tasks),
                "sets": [name for name in members if algorithm.name in members[name]],
                "settings": dict(algorithm.settings),
                "library": algorithm.library,
                "installed": not algorithm.library or bool(library_version(algorithm.library)),
                "summary": algorithm.summary,
            }
            for algorithm in (ALGORITHMS.all() if task is None else choose(TASKS[task], "all"))
        ]
    }
