"""How good the advice is."""

from pathlib import Path
from typing import Any

from camels.api.export import score_tables
from camels.api.keywords import checked
from camels.api.options import Folder
from camels.errors import InputError
from camels.protocol.metrics import METRICS
from camels.selection.benchmark import FEWEST_FAMILIES, HEADLINE, benchmark_report
from camels.selection.learners import learner_for


@checked
def benchmark(
    records: Folder | None = None, *, metric: str | None = None, learner: Any = None, published: Folder | None = None
) -> dict[str, Any]:
    """Regret of our learner and of the baselines, each family being left out in turn.

    Without `records`, those of the clone in the working folder are used, or else the newest release's.
    `learner` joins the comparison, and `published` is a folder with the score tables of two papers.
    """
    metrics = HEADLINE if metric is None else [METRICS[name.strip()].name for name in metric.split(",")]
    tables = score_tables(records)
    papers = {}
    if published is not None:
        from camels.selection.published import published_report

        papers["published"] = published_report(Path(published))
    report = benchmark_report(tables, metrics, [learner_for(learner)])
    if not report["metrics"]:
        raise InputError(
            f"the benchmark needs records of {' or '.join(metrics)} from {FEWEST_FAMILIES} families or more"
        )
    return report | papers
