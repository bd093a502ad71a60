"""The pages about all records together: home, the leaderboards, the quality of the advice and the donors."""

from collections import defaultdict
from typing import Any

from camels.protocol.tasks import TASKS
from camels.publishing.site.board import Board
from camels.publishing.site.board_data import write_board_data
from camels.publishing.site.text import Pages
from camels.records.store import Donation
from camels.records.table import NOT_RUN
from camels.selection.release import Release

LIVE_PART = "<!-- counts and leaders -->"
UNKNOWN_ADDRESS = "pip install .   # in a clone"


def write_home(pages: Pages, boards: list[Board], records: int, repository_url: str | None) -> None:
    listings = [listing for board in boards for listing in board.table.datasets]
    counts = {
        "data sets": len({listing.fingerprint for listing in listings}),
        "families": len({listing.family for listing in listings}),
        "algorithms": len({name for board in boards for name in board.table.algorithms}),
        "runs": sum(int((board.table.status != NOT_RUN).sum()) for board in boards),
        "records": records,
    }
    main = [board for board in boards if board.slug == board.table.protocol.task]
    home = pages.folder / "index.md"
    text = home.read_text(encoding="utf-8").replace(LIVE_PART, pages.render("home", "index", counts=counts, main=main))
    if repository_url:
        text = text.replace(UNKNOWN_ADDRESS, f"pip install git+{repository_url}")
    home.write_text(text, encoding="utf-8")


def write_leaderboards(pages: Pages, boards: list[Board], addresses: dict[str, str]) -> None:
    for task in TASKS.built_in():  # the navigation has these, with or without records
        pages.write("leaderboard", f"leaderboard/{task.name}", title=task.name.capitalize(), board=None)
    for board in boards:
        pages.write("leaderboard", f"leaderboard/{board.slug}", title=board.title, board=board)
        write_board_data(board, addresses, pages.folder / "data" / board.slug)


def write_quality(pages: Pages, release: Release) -> None:
    report = release.manifest.get("benchmark") or {}
    pages.write("quality", "quality", manifest=release.manifest, report=report)


def write_donors(pages: Pages, boards: list[Board], donations: list[Donation]) -> None:
    """A donor is credited even where a reproduced record has taken the place of theirs."""
    named = defaultdict(set)
    for record in (donation.record for donation in donations if "donor" in donation.record):
        named[record["protocol"]["hash"], record["fingerprint"]].add(record["donor"])
    given: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for board in boards:
        for row, listing in enumerate(board.table.datasets):
            for donor in named[board.table.protocol.hash, listing.fingerprint].union(listing.donors):
                given[donor].append({"board": board, "row": row})
    pages.write("donors", "donors", donors=sorted(given.items(), key=lambda item: (-len(item[1]), item[0])))
