from typing import Annotated

from typer import Option

import camels
from camels.cli import output
from camels.cli.options import AsJson


def command(
    repo: Annotated[str | None, Option(metavar="OWNER/NAME", help="The repository that publishes releases.")] = None,
    source: Annotated[str | None, Option("--from", metavar="DIR", help="Take the release in this folder.")] = None,
    as_json: AsJson = False,
) -> None:
    """Fetch the newest release, check it, and predict with it from now on."""
    output.emit(camels.update(repo, source=source), as_json, _show)


def _show(report: output.Report) -> None:
    name = f"{report['tag']} of {report['repository']}" if report["tag"] else "that release"
    state = "Now using" if report["updated"] else "Already using"
    output.say(f"{state} {name}: {report['records']} records on {report['datasets']} data sets, in {report['folder']}")
