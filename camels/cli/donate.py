import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import camels
from camels.cli import output
from camels.cli.options import RUN_OPTIONS, Algorithms, AsJson, Data, Folds, Yes, asker, takes
from camels.progress import note


@takes(RUN_OPTIONS)
def command(
    data: Data,
    out: Annotated[str | None, Option(metavar="DIR", help="The folder to write the record under.")] = None,
    open_pr: Annotated[bool, Option("--open-pr", help="Show the record, ask, and open a pull request.")] = False,
    repo: Annotated[str | None, Option(metavar="OWNER/NAME", help="The repository for --open-pr.")] = None,
    algorithms: Algorithms = None,
    folds: Folds = None,
    public: Annotated[bool, Option("--public", help="The data is public, so its sizes need no rounding.")] = False,
    name: Annotated[str | None, Option(help="A name for the data set.")] = None,
    family: Annotated[str | None, Option(help="A name that data sets from one source share.")] = None,
    domain: Annotated[str | None, Option(help="What the items are, such as movies.")] = None,
    credit: Annotated[str | None, Option(help="Who made the data set.")] = None,
    donor: Annotated[str | None, Option(help="Your name, if you want to be listed.")] = None,
    repeat: Annotated[bool | None, Option(help="For data on record: run what it already has, too.")] = None,
    batch: Annotated[bool, Option("--batch", help="DATA is a manifest that lists many files.")] = False,
    yes: Yes = False,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Evaluate what is missing and write a record: scores and statistics, never the data."""
    about = {"public": public, "name": name, "family": family, "domain": domain, "credit": credit, "donor": donor}
    # Agreeing to send is not asking for hours of repeated work.
    again = asker(yes and not open_pr) if repeat is None else repeat
    sending = {"open_pr": open_pr, "repo": repo, "yes": yes or (sys.stdin.isatty() and asker(False))}
    report = camels.donate(
        data, algorithms, out=out, batch=batch, repeat=again, folds=folds, **sending, **about, **options
    )
    output.emit(report, as_json, _show_sent if open_pr else _show_paths if batch else _show_record)


def _show_sent(report: output.Report) -> None:
    output.note_what_was_read(report)
    if report["pull_request"]:
        output.say(report["pull_request"])


def _show_record(report: output.Report) -> None:
    output.note_what_was_read(report)
    for path in report["records"]:
        output.say(Path(path).read_text(encoding="utf-8"))
        note(f"Wrote {path}")


def _show_paths(report: output.Report) -> None:
    output.say("\n".join(report["records"]))
