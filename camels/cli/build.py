from typing import Annotated, Any

from typer import Option

import camels
from camels.cli import output
from camels.cli.options import (
    DATA_OPTIONS,
    Algorithms,
    AsJson,
    Data,
    LearnerName,
    MetricName,
    ModelFolder,
    ObjectiveText,
    PrivateRecords,
    takes,
)
from camels.progress import note


@takes(DATA_OPTIONS)
def command(
    data: Data,
    out: Annotated[str, Option(metavar="MODEL", help="The file to save the model to.")],
    algorithms: Algorithms = None,
    tuned: Annotated[str | None, Option(metavar="FILE", help="Build this result of `camels tune`.")] = None,
    ranker: Annotated[
        str | None,
        Option(help="For rating data, what makes the lists: best, none or ids. Best, unless the algorithm is given."),
    ] = None,
    metric: MetricName = None,
    objective: ObjectiveText = None,
    max_time: Annotated[
        float | None,
        Option("--max-time", "--time-limit", metavar="SECONDS", help="Pass over what is predicted to take longer."),
    ] = None,
    max_memory: Annotated[
        float | None,
        Option("--max-memory", "--memory-limit", metavar="MB", help="By default, 75% of this machine's."),
    ] = None,
    learner: LearnerName = None,
    model: ModelFolder = None,
    records: PrivateRecords = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Fit the best recommender on all your rows, and save it."""
    wishes = {"metric": metric, "objective": objective, "max_time": max_time, "max_memory": max_memory}
    sources = {"learner": learner, "model": model, "records": records}
    built = camels.build(data, algorithms, out=out, tuned=tuned, ranker=ranker, **wishes, **sources, **options)
    output.emit(built.summary | {"out": out}, as_json, _show)


def _show(report: output.Report) -> None:
    output.note_what_was_read(report)
    algorithm, ranker = report["algorithm"], report["ranker"]
    parts = algorithm if ranker in (None, algorithm) else f"{algorithm} for ratings and {ranker} for lists"
    output.say(f"Saved {parts} to {report['out']}")
    if ranker is None:
        note("Its lists follow the estimated ratings. --ranker best adds an algorithm that is made for lists.")
    note(f"Next: {output.command_line('camels', 'recommend', report['out'], '--user', 'ID')}")
