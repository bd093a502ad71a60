from typing import Annotated

from typer import Option

import camels
from camels.cli import output
from camels.cli.options import AsJson


def command(
    out: Annotated[str, Option(metavar="DIR", help="The folder to write into.")],
    records: Annotated[
        str | None,
        Option(metavar="DIR", help="A clone, records or a release. By default, this clone or the newest release."),
    ] = None,
    format: Annotated[str, Option(help="One or more of parquet, csv and aslib.")] = "parquet,csv,aslib",
    metric: Annotated[str | None, Option(help="For ASlib. By default, rmse and ndcg@10.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write the records as Parquet, CSV and ASlib scenarios."""
    report = camels.export(out, records, format=format, metric=metric)
    output.emit(report, as_json, lambda report: output.say("\n".join(report["files"])))
