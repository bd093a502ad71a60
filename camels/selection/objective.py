"""What "best" means: one metric, a weighted mix, or the user's own function."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real

from camels.errors import InputError
from camels.protocol.metrics import METRICS
from camels.protocol.tasks import Task
from camels.records.table import COSTS

Values = Mapping[str, float]  # scores and costs by name
Objective = str | Mapping[str, float] | Callable[[Values], float]
# Added before costs are compared as ratios, since nobody minds 0.01 s becoming 0.1 s.
NEGLIGIBLE = {"fit_seconds": 1.0, "score_seconds": 1.0, "runtime": 1.0, "memory_mb": 100.0}


@dataclass(frozen=True)
class Measure:
    name: str
    needs: tuple[str, ...]  # empty for a user's function, which is shown everything
    score: Callable[[Values], float]
    higher_is_better: bool

    def utility(self, values: Values) -> float:
        return self.score(values) if self.higher_is_better else -self.score(values)


def measure_for(task: Task, metric: str | None = None, objective: Objective | None = None) -> Measure:
    if objective is None:
        return _single(task, metric or task.metric)
    if metric is not None:
        raise InputError("give --metric or --objective, not both")
    if callable(objective):
        return Measure("objective", (), lambda values: _number(objective(values)), True)
    weights = _parse(objective) if isinstance(objective, str) else objective
    numbers = all(isinstance(weight, Real) for weight in weights.values())
    if not (numbers and all(0 <= weight < math.inf for weight in weights.values()) and sum(weights.values()) > 0):
        raise InputError("the weights of --objective must be positive numbers; each metric's direction is known")
    terms = [(_single(task, name), weight / sum(weights.values())) for name, weight in weights.items()]

    def weighted_geometric_mean(values: Values) -> float:
        # In this order, max() leaves an unknown score NaN. As 0 it would be the best of errors.
        return math.prod(
            (max(term.score(values), 0) + NEGLIGIBLE.get(term.name, 1e-6))
            ** (share if term.higher_is_better else -share)
            for term, share in terms
        )

    needs = tuple(dict.fromkeys(name for term, _ in terms for name in term.needs))
    return Measure("objective", needs, weighted_geometric_mean, True)


def _number(answer: object) -> float:
    if not isinstance(answer, Real):
        raise InputError(f"the objective must return a number, not {answer!r:.60}")
    return float(answer)


def _single(task: Task, name: str) -> Measure:
    name = str(name).strip()
    if (cost := name.lower().replace("-", "_")) in COSTS:
        return Measure(cost, (cost,), lambda values: values[cost], False)
    if cost in ("runtime", "time"):
        parts = "fit_seconds", "score_seconds"
        return Measure("runtime", parts, lambda values: sum(values[part] for part in parts), False)
    metric = METRICS[name]
    if not task.accepts(metric.task):
        raise InputError(f"{metric.name} is a {metric.task} metric, and the task is {task.name}; see --task")
    return Measure(metric.name, (metric.name,), lambda values: values[metric.name], metric.higher_is_better)


def _parse(text: str) -> dict[str, float]:
    try:
        return {name: float(weight) for name, weight in (term.split("=") for term in text.split(","))}
    except ValueError:
        raise InputError(f"--objective is written like ndcg@10=0.8,coverage@10=0.2, not {text!r}") from None
