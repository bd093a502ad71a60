"""What a donor is shown, and what may leave their machine."""

from pathlib import Path

from camels.protocol.metrics import METRICS
from camels.publishing.pull_request import Target, repository_path, title_of
from camels.recommenders.portfolio import ALGORITHMS
from camels.records.record import Record, record_id, render


def without_plugins(record: Record) -> Record:
    """A public repository's verifier would refuse their names, and they may be the donor's secret."""
    algorithms = {algorithm.name for algorithm in ALGORITHMS.built_in()}
    metrics = {metric.name for metric in METRICS.built_in()}
    results = [
        result
        | {
            field: {name: score for name, score in result[field].items() if name in metrics}
            for field in ("scores", "fold_scores")
            if field in result
        }
        for result in record["results"]
        if result["algorithm"] in algorithms
    ]
    reduced = record | {"results": results}
    return reduced | {"id": record_id(reduced)}


def disclosure(target: Target, records: dict[Path, Record]) -> str:
    """One record is shown whole; of many, the donor's own words and where to read the rest."""
    lines = [render(record) for record in records.values()] if len(records) == 1 else []
    lines.append(f"This sends {'the record above' if lines else 'these records'} and nothing else, under CC0:")
    for path, record in records.items():
        said = [f"{key} = {value}" for key, value in record["dataset"].items() if key != "public"]
        said += [f"donor = {record['donor']}"] if "donor" in record else []
        sizes = "exact sizes" if record["dataset"]["public"] else "rounded sizes"
        lines += [f"  {path}", f"    as {repository_path(record)}", f"    with {', '.join([sizes, *said])}"]
    seen = "private: its members can read this" if target.private else "PUBLIC: anyone can read this, for good"
    return "\n".join(
        [
            *lines,
            f"Repository: {target.name} ({seen})" + (f", a fork of {target.parent}" if target.parent else ""),
            f"Account: {target.login} <{target.email}>" + ("" if target.direct else ", through a fork in that account"),
            f"Pull request: {title_of(list(records.values()))}",
        ]
    )


def manual_steps(repository: str | None, records: dict[Path, Record]) -> str:
    copies = [f"       {path}\n         -> {repository_path(record)}" for path, record in records.items()]
    return "\n".join(
        [
            "Your work is safe on disk. Run the same command again, which repeats no evaluation, or donate by hand:",
            f"  1. Fork {repository or 'a CaMeLS repository'}, clone the fork and make a branch.",
            "  2. Copy into the clone:",
            *copies,
            "  3. Commit, push and open a pull request.",
        ]
    )
