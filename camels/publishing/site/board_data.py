"""A leaderboard's numbers as the browser reads them (see site/assets/data.js).

They are compressed, with a file for each metric, so that the page stays small with thousands of data sets.
"""

import json
import zlib
from pathlib import Path

import numpy as np
from scipy.special import stdtrit

from camels.protocol.metrics import METRICS
from camels.publishing.site.board import BANDS, Board, slugs
from camels.publishing.site.standings import Standings, charged_costs, failures
from camels.publishing.site.text import visible

T_QUANTILES = 200  # with more families than this, the last one serves


def write_board_data(board: Board, algorithm_pages: dict[str, str], folder: Path) -> None:
    table, files = board.table, slugs(board.metrics)
    families = np.unique(table.families, return_inverse=True)[1]
    labels = {
        "algorithms": [{"name": visible(name), "page": algorithm_pages[name]} for name in table.algorithms],
        "metrics": [
            {
                "name": name,
                "file": file,
                "higherIsBetter": METRICS[name].higher_is_better,
                "about": METRICS[name].summary,
            }
            for name, file in files.items()
        ],
        "bands": {kind: [band[:2] for band in bands] for kind, bands in BANDS.items()},
        "tQuantiles": stdtrit(np.arange(1, T_QUANTILES + 1), 0.975).round(4).tolist(),
        "datasets": {
            "name": [visible(listing.label) for listing in table.datasets],
            "page": board.pages,
            "family": families.tolist(),
            "domain": [visible(domain) for domain in board.domains],
            "reproduced": [listing.reproduced for listing in table.datasets],
            "rows": board.sizes["rows"].tolist(),
            **{kind: board.bands(kind).tolist() for kind in BANDS},
        },
    }
    (folder / "metrics").mkdir(parents=True)
    (folder / "labels.bin").write_bytes(zlib.compress(json.dumps(labels, separators=(",", ":")).encode()))
    _write_floats(folder / "runs.bin", [failures(table), *charged_costs(table)], bits=10)
    for name, file in files.items():
        standings = Standings.of(table, name)
        arrays = [standings.regret, standings.rank, standings.positions()]
        _write_floats(folder / "metrics" / f"{file}.bin", arrays, bits=15)


def _write_floats(path: Path, arrays: list[np.ndarray], bits: int) -> None:
    """32-bit floats with `bits` of mantissa. All first bytes come first, and so on, which compresses best."""
    words = np.concatenate([array.ravel() for array in arrays]).astype("<f4").view("<u4")
    dropped = 23 - bits
    rounded = ((words + (1 << dropped - 1)) >> dropped << dropped).astype("<u4")
    path.write_bytes(zlib.compress(rounded.view(np.uint8).reshape(-1, 4).T.tobytes()))
