"""A page for each algorithm in the registry or the records, and the list of them."""

import json
import re
from typing import Any

import numpy as np
from markupsafe import Markup

from camels.protocol.tasks import TASKS
from camels.publishing.site.board import BANDS, Board, slugs
from camels.publishing.site.standings import failures, finished_costs
from camels.publishing.site.text import Pages
from camels.recommenders.algorithm import Algorithm, Range
from camels.recommenders.portfolio import ALGORITHMS
from camels.records.table import STATUSES

EXAMPLES = 5
FIT_FOR_CODE = re.compile(r"[\w.:-]+")  # needs no escaping in a code block, a shell or Python
EXAMPLE_FILES = {"rating": "ratings.csv", "ranking": "clicks.csv"}


def algorithm_addresses(boards: list[Board]) -> dict[str, str]:
    names = {entry.name for entry in ALGORITHMS.all()} | {name for board in boards for name in board.table.algorithms}
    return {name: f"algorithms/{slug}" for name, slug in slugs(sorted(names)).items()}


def write_algorithm_pages(pages: Pages, boards: list[Board], addresses: dict[str, str]) -> None:
    entries = {entry.name: entry for entry in ALGORITHMS.all()}
    ranked = {entry["algorithm"] for board in boards for entry in board.order}
    pages.write(
        "algorithms", "algorithms/index", entries=entries, unranked=[name for name in addresses if name not in ranked]
    )
    for name, page in addresses.items():
        entry = entries.get(name)
        pages.write(
            "algorithm",
            page,
            name=name,
            entry=entry,
            plain_name=Markup(name) if FIT_FOR_CODE.fullmatch(name) else None,
            settings=_settings(entry) if entry else [],
            file=EXAMPLE_FILES[TASKS[entry.tasks[0]].base] if entry else None,
            variants=[other for other in addresses if other != name and other.split(":")[0] == name.split(":")[0]],
            results=[_results(board, name) for board in boards if any(e["algorithm"] == name for e in board.order)],
        )


def _settings(entry: Algorithm) -> list[tuple[str, str, str]]:
    """Each setting's name, its value and what `tune` searches."""

    def searched(space: Range | tuple[Any, ...]) -> str:
        if isinstance(space, Range):
            return f"{space.low:g} to {space.high:g}" + (", log scale" if space.log else "")
        return ", ".join(map(json.dumps, space))

    return [
        (name, json.dumps(entry.settings[name]) if name in entry.settings else "", searched(entry.space.get(name, ())))
        for name in {**entry.settings, **entry.space}
    ]


def _results(board: Board, name: str) -> dict[str, Any]:
    table, standings = board.table, board.standings
    column = table.algorithms.index(name)
    rank, regret, failed = standings.rank[:, column], standings.regret[:, column], failures(table)[:, column]
    finished = [row for row in np.lexsort((regret, rank)).tolist() if not (np.isnan(rank[row]) or failed[row])]
    best = finished[: min(EXAMPLES, (len(finished) + 1) // 2)]
    worst = finished[len(best) :][::-1][:EXAMPLES]
    place, overall = next((at, entry) for at, entry in enumerate(board.order, 1) if entry["algorithm"] == name)
    return {
        "board": board,
        "column": column,
        "place": place,
        "overall": overall,
        "wins": int(((regret == 0) & ~failed).sum()),
        "bands": [
            {"label": label, "query": f"{kind}={key}", **means}
            for kind, bands in BANDS.items()
            for band, (key, label, _) in enumerate(bands)
            if (means := standings.means(column, board.bands(kind) == band))
        ],
        "best": best,
        "worst": worst,
        "failures": [(row, STATUSES[table.status[row, column]]) for row in np.flatnonzero(failed)],
        "growth": [_growth(board, costs[:, column]) for costs in finished_costs(table)],
    }


def _growth(board: Board, costs: np.ndarray) -> list[float] | None:
    """Slope and intercept of cost against rows, in powers of ten, and the fewest rows that the line is drawn from.

    Only the larger half of the data sets is used: on small ones, fixed costs hide the growth.
    """
    rows = board.sizes["rows"]
    known = (costs > 0) & (rows >= np.median(rows))
    if known.sum() < 3 or rows[known].max() < 3 * rows[known].min():
        return None
    line = np.polyfit(np.log10(rows[known]), np.log10(costs[known]), 1, w=np.sqrt(board.table.weights[known]))
    return [round(float(term), 4) for term in (*line, rows[known].min())]
