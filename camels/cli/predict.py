from typing import Annotated, Any

from typer import Option

import camels
from camels.cli import output
from camels.cli.options import (
    DATA_OPTIONS,
    RUN_OPTIONS,
    Algorithms,
    AsJson,
    Data,
    Folds,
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
    metric: MetricName = None,
    objective: ObjectiveText = None,
    max_time: Annotated[float | None, Option(metavar="SECONDS", help="Leave out what takes longer to fit.")] = None,
    max_memory: Annotated[
        float | None, Option(metavar="MB", help="Leave out what needs more. By default, 75% of this machine's.")
    ] = None,
    confirm: Annotated[
        int, Option(metavar="K", help="Run the top K on your data and report their measured order.")
    ] = 0,
    algorithms: Algorithms = None,
    folds: Folds = None,
    learner: LearnerName = None,
    model: ModelFolder = None,
    records: PrivateRecords = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Rank all algorithms for your data, offline."""
    wishes = {"metric": metric, "objective": objective, "max_time": max_time, "max_memory": max_memory}
    sources = {"learner": learner, "model": model, "records": records}
    report = camels.predict(data, algorithms, confirm=confirm, folds=folds, **wishes, **sources, **options)
    output.emit(report, as_json, _show)
    if not as_json:
        _suggest(report, data, options, {"algorithms": algorithms, **wishes, **sources})


def _show(report: output.Report) -> None:
    output.note_what_was_read(report)
    mixed = len({entry["source"] for entry in report["ranking"]}) > 1
    rows = [
        [
            place,
            entry["algorithm"],
            output.score(entry["score"]),
            f"{output.score(entry['low'])} to {output.score(entry['high'])}",
            output.duration(entry["fit_seconds"]),
            output.size(entry["memory_mb"]),
            ("measured" if entry["source"] == "records" else "predicted") if mixed else "",
        ]
        for place, entry in enumerate(report["ranking"], 1)
    ]
    output.table(["", "algorithm", report["metric"], "80% interval", "fit time", "memory", ""], rows, "><>>>><")
    note("\n".join(["", *_remarks(report)]))


def _remarks(report: output.Report) -> list[str]:
    remarks = [f"Left out: {entry['algorithm']} {entry['reason']}." for entry in report["excluded"]]
    if report["unrecorded"]:
        remarks.append(f"No record has {', '.join(report['unrecorded'])}; `camels evaluate` can measure that.")
    if "confirmed" in report:
        remarks.append(f"The first {len(report['confirmed'])} were run on your data and stand in their measured order.")
        remarks += [f"{name} ended as {status}." for name, status in report["failed"].items()]
    elif report["source"] == "records":
        remarks.append(f"From the records of {report['name'] or 'this data'}{' (reproduced)' * report['reproduced']}.")
    else:
        remarks.append(
            f"Predicted from {report['learned_from']} data sets. Most alike: {', '.join(report['similar'])}."
        )
    if report["other_protocol"]:
        remarks.append(
            "Few records use this split or these rules, so predicted scores are those of the default protocol."
        )
    if report["unlike_records"]:
        remarks.append("This data is unlike anything on record, so the intervals may be too narrow.")
    if report["tied"]:
        remarks.append(f"A statistical tie: {', '.join(report['tied'])}. By cost, take {report['pick']}.")
    return remarks


def _suggest(report: output.Report, data: str, options: dict[str, Any], goal: dict[str, Any]) -> None:
    def flags(values: dict[str, Any]) -> list[str]:
        return [f"--{name.replace('_', '-')}={value}" for name, value in values.items() if value is not None]

    reading = flags({name: options[name] for name, (_, default) in DATA_OPTIONS.items() if options[name] != default})
    if report["source"] == "model" and "confirmed" not in report:
        purpose, words = "measure the leaders", ["predict", data, *reading, *flags(goal), "--confirm", "3"]
    else:
        chosen = ["--algorithms", report["pick"], *(["--ranker", "best"] if report["task"] == "rating" else [])]
        purpose, words = "build it", ["build", data, *reading, *chosen, "--out", "model.camels"]
    note(f"Next, {purpose}: {output.command_line('camels', *words)}")
