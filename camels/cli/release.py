from typing import Annotated

from typer import Option

import camels
from camels.cli import output
from camels.cli.options import AsJson


def command(
    out: Annotated[str, Option(metavar="DIR", help="The folder to write the release into.")],
    records: Annotated[str, Option(metavar="DIR", help="The records to learn from.")] = "records",
    previous: Annotated[
        str | None, Option(metavar="DIR", help="The last release. By default, the one in --out.")
    ] = None,
    gate: Annotated[bool, Option(help="Refuse a release that is clearly worse than the last.")] = True,
    repo: Annotated[
        str | None, Option(metavar="OWNER/NAME", help="Where its users will send donations and look for updates.")
    ] = None,
    learner: Annotated[str, Option(help="The learner that `predict` uses by default.")] = "camels",
    benchmark: Annotated[bool, Option(help="Measure selection quality and store the report.")] = True,
    as_json: AsJson = False,
) -> None:
    """Train on the records; write the model, the score table and checksums."""
    report = camels.release(out, records, previous=previous, gate=gate, repo=repo, learner=learner, benchmark=benchmark)
    output.emit(report, as_json, _show)


def _show(report: output.Report) -> None:
    for name, verdict in report["gate"].items():
        output.say(f"Regret for {name}: {verdict['last']:.2%} in the last release, {verdict['new']:.2%} in this one")
    output.say(f"Wrote a release of {report['records']} records on {report['datasets']} data sets to {report['out']}")
