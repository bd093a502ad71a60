import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Option

import camels
from camels.cli import output
from camels.cli.options import AsJson, ModelFolder
from camels.errors import InputError
from camels.progress import note


def command(
    out: Annotated[str | None, Option(metavar="DIR", help="A new or empty folder, or an earlier site.")] = None,
    records: Annotated[str | None, Option(metavar="DIR", help="By default, this clone's or the release's.")] = None,
    model: ModelFolder = None,
    repo: Annotated[str | None, Option(metavar="OWNER/NAME", help="The repository that the site belongs to.")] = None,
    serve: Annotated[bool, Option("--serve", help="Show the site on this machine until Ctrl-C.")] = False,
    port: Annotated[int, Option(help="For --serve; 0 takes any free port.")] = 8000,
    markdown: Annotated[bool, Option("--markdown", help="Write the MkDocs project without building it.")] = False,
    as_json: AsJson = False,
) -> None:
    """Build the leaderboard and the manual as a static site."""
    from camels.publishing.site.serve import open_server

    if not (out or serve):
        raise InputError("give --out DIR, --serve or both")
    if serve and markdown:
        raise InputError("--serve needs a built site, so it does not go with --markdown")
    with ExitStack() as stack:
        folder = out or stack.enter_context(TemporaryDirectory(prefix="camels-preview-"))
        server = (
            stack.enter_context(open_server(Path(folder).expanduser(), port)) if serve else None
        )  # a busy port fails at once
        output.emit(camels.site(folder, records, model=model, repo=repo, markdown=markdown), as_json, _show)
        if server:
            sys.stdout.flush()
            with suppress(KeyboardInterrupt):
                note(f"Serving at http://127.0.0.1:{server.server_port}/ until Ctrl-C")
                server.serve_forever()


def _show(report: output.Report) -> None:
    output.say(f"Wrote a site of {report['records']:,} records on {report['datasets']:,} data sets to {report['out']}")
