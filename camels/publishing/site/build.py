"""From records to a site: copy the sources, add the generated pages and run MkDocs."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path

from camels.errors import CamelsError
from camels.publishing.site.algorithm_pages import algorithm_addresses, write_algorithm_pages
from camels.publishing.site.board import boards_of
from camels.publishing.site.dataset_pages import write_dataset_pages
from camels.publishing.site.downloads import write_downloads
from camels.publishing.site.overview_pages import write_donors, write_home, write_leaderboards, write_quality
from camels.publishing.site.reference import write_reference
from camels.publishing.site.text import Pages
from camels.records import store
from camels.records.table import ScoreTable, without_samples
from camels.selection.release import Release

PACKAGE = Path(__file__).parents[2]
# mkdocs.yml and site/ are inside the package in a wheel, and beside it in a clone.
SOURCES = PACKAGE / "manual" if (PACKAGE / "manual").is_dir() else PACKAGE.parent


@dataclass(frozen=True)
class Content:
    tables: list[ScoreTable]
    donations: list[store.Donation]  # empty if the tables are a release's
    release: Release
    repository_url: str | None

    @property
    def records(self) -> int:
        return len(self.donations) or sum(len(row.records) for table in self.tables for row in table.datasets)


def write_sources(content: Content, project: Path) -> None:
    """A whole MkDocs project of plain Markdown and assets."""
    folder = project / "site"
    shutil.copytree(SOURCES / "site", folder, ignore=shutil.ignore_patterns("templates"), copy_function=shutil.copyfile)
    shutil.copyfile(SOURCES / "mkdocs.yml", project / "mkdocs.yml")
    charts = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    shutil.copyfile(str(charts), folder / "assets" / "plotly.min.js")
    boards = boards_of(without_samples(content.tables))
    addresses = algorithm_addresses(boards)
    shared = {"boards": boards, "addresses": addresses, "content": content}
    pages = Pages(SOURCES / "site" / "templates", folder, **shared)
    write_home(pages, boards, content.records, content.repository_url)
    write_leaderboards(pages, boards, addresses)
    write_dataset_pages(pages, boards)
    write_algorithm_pages(pages, boards, addresses)
    write_quality(pages, content.release)
    write_donors(pages, boards, content.donations)
    write_downloads(pages, boards, content.release)
    write_reference(pages)
    for donation in content.donations:
        store.write(donation.record, folder / "records")


def run_mkdocs(project: Path) -> Path:
    """The folder with the built site."""
    built = project / "build" / "site"
    command = [sys.executable, "-P", "-m", "mkdocs", "build", "--strict", "--site-dir", str(built)]
    settings = os.environ | {"NO_MKDOCS_2_WARNING": "1", "PYTHONUTF8": "1"}
    done = subprocess.run(command, cwd=project, env=settings, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        lines = done.stderr.strip().splitlines()
        problems = [line for line in lines if line.startswith(("WARNING", "ERROR"))] or lines[-1:]
        raise CamelsError(f"MkDocs could not build the site: {' '.join(problems[:10])}")
    (built / "404.html").unlink()  # its links are absolute, so they break under a sub-path
    return built
