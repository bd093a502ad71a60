from statistics import fmean
from typing import Annotated, Any

from typer import Option

import camels
from camels.cli import output
from camels.cli.options import (
    RUN_OPTIONS,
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


@takes(RUN_OPTIONS)
def command(
    data: Data,
    budget: Annotated[
        float | None, Option(metavar="SECONDS", help="Wall time for everything. 60, unless --trials is given.")
    ] = None,
    trials: Annotated[int | None, Option(help="Configurations to try, those of earlier runs included.")] = None,
    algorithms: Algorithms = None,
    metric: MetricName = None,
    objective: ObjectiveText = None,
    sampler: Annotated[str, Option(help="tpe, gp, random or grid.")] = "tpe",
    seed: Annotated[int, Option(help="For the sampler. The folds stay the same.")] = 0,
    folds: Annotated[int | None, Option(help="Validation folds, 1 to 5. By default, as many as are cheap.")] = None,
    blend: Annotated[bool, Option(help="Blend the best trials where validation says that it helps.")] = True,
    fresh: Annotated[bool, Option("--fresh", help="Forget earlier runs of this search.")] = False,
    out: Annotated[str | None, Option(metavar="FILE", help="Save the result here, for `build --tuned`.")] = None,
    report: Annotated[str | None, Option(metavar="FILE.html", help="Write a page of charts.")] = None,
    learner: LearnerName = None,
    model: ModelFolder = None,
    records: PrivateRecords = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Search algorithms and their hyperparameters within a budget."""
    goal = {"budget": budget, "trials": trials, "metric": metric, "objective": objective}
    method = {"sampler": sampler, "seed": seed, "folds": folds, "blend": blend, "fresh": fresh}
    files = {"out": out, "report": report, "learner": learner, "model": model, "records": records}
    result = camels.tune(data, algorithms, **goal, **method, **files, **options)
    output.emit(result, as_json, _show)
    if result["interrupted"]:
        note("Stopped. This is the best so far; the same command goes on, and then scores the test fold.")
    if not as_json:
        columns = [] if options["columns"] is None else [f"--columns={options['columns']}"]
        build = "camels", "build", data, *columns, "--tuned", result["out"], "--out", "model.camels"
        note(f"Next, build it: {output.command_line(*build)}")


def _show(result: output.Report) -> None:
    from camels.models.blend import BLEND
    from camels.tuning.report import settings_text

    output.note_what_was_read(result)
    note(f"{len(result['trials'])} trials on up to {result['validation_folds']} of the validation folds.")
    rows: list[list[Any]] = [
        ["tuned", result["algorithm"], result["validation_score"], result["test_score"]],
        ["untuned", result["untuned_algorithm"], result["untuned_validation_score"], result["untuned_score"]],
    ]
    header = ["", "algorithm", f"validation {result['metric']}", f"test {result['metric']}"]
    output.table(
        header, [[*row[:2], *(output.score(score) or "not scored" for score in row[2:])] for row in rows], "<<>>"
    )
    output.say()
    if result["algorithm"] != BLEND:
        output.say(settings_text(result["params"]) or "It has its library's default settings.")
        return
    members = [
        [f"{fmean(member['weights']):.2f}", member["algorithm"], settings_text(member["params"])]
        for member in result["params"]["members"]
    ]
    output.table(["weight", "member", "settings"], members, "><<")
