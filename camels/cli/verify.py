from typing import Annotated, Any

from typer import Argument, Exit, Option

import camels
from camels.cli import output
from camels.cli.options import RUN_OPTIONS, AsJson, takes

# The rest of the protocol is read from each record.
OPTIONS = {name: RUN_OPTIONS[name] for name in ("columns", "time_limit", "memory_limit", "jobs")}


@takes(OPTIONS)
def command(
    paths: Annotated[
        list[str] | None, Argument(metavar="[PATH]...", help="Records or folders of them. By default, records.")
    ] = None,
    data: Annotated[str | None, Option("--data", metavar="DATA", help="Reproduce the records from this data.")] = None,
    manifest: Annotated[
        str | None, Option(metavar="FILE", help="Reproduce the unmarked records from the files that this lists.")
    ] = None,
    algorithms: Annotated[
        str | None, Option(help="Ids to run again, or all. By default, the three cheapest and the winner.")
    ] = None,
    folds: Annotated[int | None, Option(help="Run again at most this many folds.")] = None,
    mark: Annotated[bool, Option("--mark", help="For maintainers: mark what was reproduced.")] = False,
    retract: Annotated[str | None, Option(metavar="REASON", help="For maintainers: retract these records.")] = None,
    base: Annotated[
        str | None, Option(metavar="COMMIT", help="Check what --head changes since this commit; PATH is the clone.")
    ] = None,
    head: Annotated[str, Option(metavar="COMMIT", help="The donation, for --base.")] = "HEAD",
    summary: Annotated[str | None, Option(metavar="FILE", help="With --base: write a report in Markdown.")] = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Check records: schema, hashes, paths and arithmetic, and with their data the scores too."""
    rerun = {"data": data, "manifest": manifest, "algorithms": algorithms, "folds": folds, "mark": mark}
    report = camels.verify(paths, retract=retract, base=base, head=head, summary=summary, **rerun, **options)
    output.emit(report, as_json, _show)
    if not report["ok"]:
        raise Exit(1)


def _show(report: output.Report) -> None:
    for problem in report["problems"]:
        # After a dash and on one line, or a file name could pass for a command to the Actions runner.
        output.say("- " + ": ".join(problem.values()).replace("\n", "\\n"))
    for path in report.get("marks", ()):
        output.say(f"Wrote {path}")
    if report["checked"] or not report.get("marks"):
        reproduced = f", {len(report['reproduced']):,} reproduced" if "reproduced" in report else ""
        output.say(f"{report['checked']:,} checked{reproduced}, {len(report['problems']):,} problem(s)")
