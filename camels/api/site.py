"""Build the leaderboard and the manual."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from camels.api.keywords import checked
from camels.api.options import Folder
from camels.errors import InputError, require
from camels.progress import note
from camels.publishing.server import find_repository, named_repository, web_host
from camels.publishing.site.output import check_destination, deliver
from camels.records.schema import clone_records
from camels.records.store import read_donations
from camels.records.table import count_datasets
from camels.selection.release import open_release
from camels.selection.trust import trusted_tables


@checked
def site(
    out: Folder,
    records: Folder | None = None,
    *,
    model: Folder | None = None,
    repo: str | None = None,
    markdown: bool = False,
) -> dict[str, Any]:
    """Write the static site into `out`, which must be new, empty or an earlier site.

    Without `records`, those of the clone in the working folder are used, or else the scores in the release.
    `model` is the release to offer and report on. With `markdown`, `out` gets the MkDocs project, not yet built.
    """
    for module in ("jinja2", "mkdocs", "material", "plotly"):
        require(module, "site")
    from camels.publishing.site.build import SOURCES, Content, run_mkdocs, write_sources

    destination = Path(out).expanduser()
    if destination.resolve().is_relative_to((SOURCES / "site").resolve()):
        raise InputError(f"{out} is where the site's sources are; choose another folder, such as build/site")
    check_destination(destination)
    release, url = open_release(model), _repository_url(repo)
    if (folder := records or clone_records(Path())) is None:
        content = Content(release.tables(), [], release, url)
    else:
        donations = read_donations(Path(folder).expanduser())
        content = Content(trusted_tables(donations), donations, release, url)
    note(f"Building the site from {content.records:,} records")
    with TemporaryDirectory(prefix="camels-site-") as scratch:
        write_sources(content, project := Path(scratch, "project"))
        deliver(project if markdown else run_mkdocs(project), destination)
    return {"out": str(destination), "records": content.records, "datasets": count_datasets(content.tables)}


def _repository_url(given: str | None) -> str | None:
    """A wrong name is an error, but a site can do without one."""
    name = named_repository(given)
    with suppress(InputError):
        name = find_repository(name)
    return name and f"https://{web_host()}/{name}"
