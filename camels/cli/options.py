"""Arguments and options that several commands share."""

import inspect
import sys
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

import typer
from typer import Argument, Option

Command = TypeVar("Command", bound=Callable[..., None])

Data = Annotated[str, Argument(metavar="DATA", help="A file, - for standard input, or a name from `camels datasets`.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Answer yes to every question.")]
TaskName = Annotated[str | None, Option("--task", help="rating or ranking. Chosen from the data if not given.")]
MetricName = Annotated[str | None, Option("--metric", help="Such as rmse, mae, ndcg@10 or runtime.")]
ObjectiveText = Annotated[str | None, Option("--objective", help="A weighted mix: ndcg@10=0.8,coverage@10=0.2.")]
Algorithms = Annotated[str | None, Option(help="Ids joined by commas, or default, quick, paper or all.")]
Folds = Annotated[int | None, Option(help="Folds to run, 1 to 5. By default, enough for 50,000 test rows.")]
LearnerName = Annotated[
    str | None,
    Option("--learner", help="camels, paper_forest, knn, linear, boosted, or a scikit-learn regressor's path."),
]
ModelFolder = Annotated[str | None, Option("--model", metavar="DIR", help="Use this release, not the newest.")]
PrivateRecords = Annotated[
    str | None, Option("--records", metavar="DIR", help="Also learn from the records in this folder.")
]

DATA_OPTIONS: dict[str, tuple[Any, Any]] = {
    "task": (TaskName, None),
    "columns": (Annotated[str | None, Option(help="item,user,rating by position, or user=NAME,item=NAME.")], None),
    "split": (
        Annotated[str, Option(help="random, or temporal: train on the past and test on what came after.")],
        "random",
    ),
    "min_rating": (Annotated[float | None, Option(help="For ranking: the lowest rating that counts as a like.")], None),
    "min_user_rows": (Annotated[int, Option(help="Measure on users with at least this many rows.")], 5),
    "max_user_rows": (Annotated[int, Option(help="Measure on users with at most this many rows.")], 1000),
}
RUN_OPTIONS = DATA_OPTIONS | {
    "time_limit": (Annotated[float, Option(metavar="SECONDS", help="For one algorithm on one fold.")], 600),
    "memory_limit": (
        Annotated[float | None, Option(metavar="MB", help="For one algorithm. By default, 75% of this machine's.")],
        None,
    ),
    "jobs": (Annotated[int | None, Option(help="Algorithms to run at once. By default, one for each core.")], None),
    "scheduler": (Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")], None),
}


def takes(shared: dict[str, tuple[Any, Any]]) -> Callable[[Command], Command]:
    """Give a command these options, which arrive in its `**options`."""

    def extend(command: Command) -> Command:
        signature = inspect.signature(command)
        own = [parameter for parameter in signature.parameters.values() if parameter.kind != parameter.VAR_KEYWORD]
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
            for name, (annotation, default) in shared.items()
        ]
        command.__signature__ = signature.replace(parameters=own + added)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in own + added}
        return command

    return extend


def asker(yes: bool) -> Callable[[str], bool]:
    """With neither --yes nor a terminal, every answer is no."""
    return lambda question: yes or (sys.stdin.isatty() and typer.confirm(question, err=True))
