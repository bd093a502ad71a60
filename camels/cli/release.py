from typing import Annotated

from typer import Option

import camels
from camels.cli import output
from camels.cli.options import AsJson


def command(
    out: Annotated[str, Option(metavar="DIR", help="The folder to write the release into.")],
    records: Annotated[str, Option(metavar="DIR", help="The records to learn from.")] = "records",
    learner: Annotated[str, Option(help="The learner that `predict` uses by default.")] = "camels",
    benchmark: Annotated[bool, Option(help="Measure selection quality and store the report.")] = True,
    as_json: AsJson = False,
) -> None:
    """Train on the records; write the model, the score table and checksums."""
    output.emit(camels.release(out, records, learner=learner, benchmark=benchmark), as_json, _show)


def _show(report: output.Report) -> None:
    output.say(f"Wrote a release of {report['records']} records on {report['datasets']} data sets to {report['out']}")
