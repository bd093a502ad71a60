"""Adding to CaMeLS from another package."""

from typing import Any, TypeVar

from camels.errors import InputError
from camels.protocol.metrics import METRICS, Metric
from camels.protocol.tasks import TASKS, Task
from camels.recommenders.algorithm import Algorithm
from camels.recommenders.portfolio import ALGORITHMS
from camels.recommenders.scorer import Scorer
from camels.registry import Registry
from camels.selection.learners import LEARNERS, Learner

Entry = TypeVar("Entry", Algorithm, Metric, Learner, Task, type[Scorer])
REGISTRIES: dict[type, Registry[Any]] = {Algorithm: ALGORITHMS, Metric: METRICS, Learner: LEARNERS, Task: TASKS}


def register(entry: Entry) -> Entry:
    """Make an algorithm, a metric, a meta-learner, a task or a class of scorer known by its name."""
    if isinstance(entry, type) and issubclass(entry, Scorer):
        from camels.models.packing import SCORERS, ScorerClass

        SCORERS.add(ScorerClass(entry))
    elif type(entry) not in REGISTRIES:
        raise InputError(f"cannot register {entry!r}: it is not an Algorithm, a Metric, a Learner, a Task or a Scorer")
    else:
        REGISTRIES[type(entry)].add(entry)
    return entry
