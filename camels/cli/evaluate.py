from typing import Any

import camels
from camels.cli import output
from camels.cli.options import RUN_OPTIONS, Algorithms, AsJson, Data, Folds, MetricName, takes
from camels.progress import note

SHOWN = ("rmse", "mae", "ndcg@10", "recall@10", "coverage@10")


@takes(RUN_OPTIONS)
def command(
    data: Data,
    algorithms: Algorithms = None,
    metric: MetricName = None,
    folds: Folds = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Run algorithms on your data, and keep the record on this machine."""
    output.emit(camels.evaluate(data, algorithms, metric=metric, folds=folds, **options), as_json, _show)


def _show(report: output.Report) -> None:
    output.note_what_was_read(report)
    show_results(report["results"], report["metric"])
    note(f"All metrics are in {report['record']}")


def show_results(results: list[output.Report], metric: str) -> None:
    metrics = [name for name in dict.fromkeys((metric, *SHOWN)) if any(name in result["scores"] for result in results)]
    rows = [
        [
            result["algorithm"],
            *(output.score(result["scores"].get(name)) for name in metrics),
            output.duration(result.get("fit_seconds")),
            output.size(result.get("memory_mb")),
            result["status"] + (f": {result['message']}" if result.get("message") else ""),
        ]
        for result in results
    ]
    output.table(["algorithm", *metrics, "fit time", "memory", "status"], rows, f"<{'>' * len(metrics)}>><")
