"""The questions that a recommender can be judged on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from camels.protocol import ranking_metrics, rating_metrics
from camels.protocol.fold import Fold, Predictor
from camels.protocol.metrics import METRICS, Metric
from camels.registry import Registry

Base = Literal["rating", "ranking"]


@dataclass(frozen=True)
class Task:
    """A task takes its preparation, features, algorithms and metrics from its base, and may add its own."""

    name: str
    base: Base
    metric: str  # the default
    judge: Callable[[Predictor, Fold], Any]  # gives what the metrics are computed from

    def accepts(self, *task_names: str) -> bool:
        return self.name in task_names or self.base in task_names

    def metrics(self) -> list[Metric]:
        return [metric for metric in METRICS.all() if self.accepts(metric.task)]


TASKS: Registry[Task] = Registry(
    "task",
    lambda: [
        Task("rating", "rating", "rmse", rating_metrics.judge),
        Task("ranking", "ranking", "ndcg@10", ranking_metrics.judge),
    ],
)
