from typing import Annotated

from typer import Option

import camels
from camels.cli import output
from camels.cli.options import AsJson, LearnerName


def command(
    records: Annotated[str | None, Option(metavar="DIR", help="By default, this clone's or the release's.")] = None,
    metric: Annotated[str | None, Option(help="Metrics joined by commas. By default rmse, mae and ndcg@10.")] = None,
    learner: LearnerName = None,
    published: Annotated[str | None, Option(metavar="DIR", help="Also run on the score tables of two papers.")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure selection quality, leaving one family of data sets out at a time."""
    output.emit(camels.benchmark(records, metric=metric, learner=learner, published=published), as_json, _show)


def _percentages(figures: dict[str, float]) -> str:
    return ", ".join(f"{name} {value:.2%}" for name, value in figures.items() if name != "datasets")


def _show(report: output.Report) -> None:
    for metric, methods in report["metrics"].items():
        details = report["details"][metric]
        output.say(f"{metric}: {details['datasets']} data sets, {details['families']} families")
        sealed = details["parts"].get("sealed", {}).get("methods", {})
        rows = [
            [
                name,
                f"{figures['regret']:.2%}",
                f"{figures['regret_low']:.2%} to {figures['regret_high']:.2%}",
                f"{sealed[name]['regret']:.2%}" if sealed else "",
                f"{figures['top1_accuracy']:.0%}",
                f"{figures['top3_regret']:.2%}",
                f"{figures['spearman']:.3f}",
                f"{figures['percent_diff']:.1f}",
            ]
            for name, figures in methods.items()
        ]
        header = ["method", "regret", "95% interval", "sealed", "top-1", "best of 3", "Spearman", "%Diff"]
        output.table(header, rows, "<>>>>>>>")
        output.say(f"The single best is {details['single_best']}.")
        output.say(f"The 80% intervals hold {methods['camels']['interval_coverage']:.0%} of true scores.")
        if details["other_folds"]:
            output.say(f"Judged on folds that no choice saw: {_percentages(details['other_folds'])}")
        for kind, figures in details["ablations"].items():
            output.say(f"By {kind} learned from: {_percentages(figures)}")
        output.say()
    for task, shares in report["costs"].items():
        output.say(f"Costs within a factor of two, {task}: {_percentages(shares)}")
    for paper, metrics in report.get("published", {}).items():
        for metric, methods in metrics.items():
            output.say(f"\n{paper}, {metric}")
            rows = [[name, *map(output.score, figures.values())] for name, figures in methods.items()]
            output.table(["method", *methods["camels"]], rows, "<>>>>>")
