import sys
from typing import Annotated

from typer import Argument, Option

import camels
from camels.cli import output
from camels.cli.options import AsJson
from camels.progress import note


def command(
    model: Annotated[str, Argument(metavar="MODEL", help="A file that `camels build` wrote.")],
    user: Annotated[list[str] | None, Option(metavar="ID", help="List items for this user. May be repeated.")] = None,
    everyone: Annotated[bool, Option("--all", help="List items for every user.")] = False,
    pairs: Annotated[str | None, Option(metavar="FILE", help="Score the (user, item) pairs in this file.")] = None,
    top: Annotated[int, Option("--top", "-n", help="The length of a list.")] = 10,
    columns: Annotated[str | None, Option(help="The columns of --pairs, as for other data.")] = None,
    out: Annotated[str | None, Option(metavar="FILE", help="Write the rows to a .csv or .parquet file.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the best unseen items for users, or score pairs."""
    asked = user[0] if user and len(user) == 1 else user or None
    if as_json or out is not None or isinstance(asked, str):
        report = camels.recommend(model, asked, n=top, everyone=everyone, pairs=pairs, columns=columns, out=out)
        output.emit(report, as_json, _show)
        return
    from camels.api.recommend import answer_blocks
    from camels.models.tables import write_csv

    write_csv(answer_blocks(camels.load_model(model), asked, top, everyone, pairs, columns), sys.stdout)


def _show(report: output.Report) -> None:
    if "out" in report:
        output.say(f"Wrote {report['rows']:,} rows to {report['out']}")
        return
    if report["fallback"]:
        note(f"Not a personal list ({report['fallback']}).")
    if not report["items"]:
        note("This user has seen every item.")
        return
    numbers = [name for name in ("score", "rating") if name in report["items"][0]]
    rows = [
        [rank, entry["item"], *(output.score(entry[name]) for name in numbers)]
        for rank, entry in enumerate(report["items"], 1)
    ]
    output.table(["", "item", *numbers], rows, "><" + ">" * len(numbers))
