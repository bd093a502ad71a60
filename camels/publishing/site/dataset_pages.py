"""A page for each data set, and the list of them."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from camels.protocol.metrics import METRICS
from camels.publishing.site.board import Board
from camels.publishing.site.standings import finished_costs
from camels.publishing.site.text import Pages
from camels.records.table import NOT_RUN, STATUSES
from camels.selection.examples import columns
from camels.selection.likeness import Likeness
from camels.selection.regret import regrets

BESIDE_THE_MAIN_METRIC = ("mae", "recall@10", "coverage@10")
SIMILAR = 5
MOST_SEARCHED = 300  # every page loads the search index, so only a board's largest data sets are in it


def write_dataset_pages(pages: Pages, boards: list[Board]) -> None:
    pages.write("datasets", "datasets/index", listed=[(board, _listed(board)) for board in boards])
    for board in boards:
        table = board.table
        metrics = [board.metric, *(name for name in board.metrics[1:] if name in BESIDE_THE_MAIN_METRIC)]
        searched = set(np.argsort(-board.sizes["rows"], kind="stable")[:MOST_SEARCHED].tolist())
        for row, (results, similar) in enumerate(zip(_results(board, metrics), _similar(board), strict=True)):
            pages.write(
                "dataset",
                board.pages[row],
                board=board,
                row=row,
                listing=table.datasets[row],
                features=table.features_of(row),
                metrics=metrics,
                results=results,
                similar=[{"row": other, "winner": _winner(board, other)} for other in similar],
                searched=row in searched,
            )


def _winner(board: Board, row: int) -> str | None:
    ranks = board.standings.rank[row]
    return None if np.isnan(ranks).all() else board.table.algorithms[np.nanargmin(ranks)]


def _listed(board: Board) -> list[dict[str, Any]]:
    rows = sorted(range(len(board.table)), key=lambda row: board.table.datasets[row].label.casefold())
    return [{"row": row, "winner": _winner(board, row)} for row in rows]


def _results(board: Board, metrics: list[str]) -> Iterator[list[dict[str, Any]]]:
    """For each data set, its runs from best to worst."""
    table = board.table
    scores = [table.values(name) for name in metrics]
    regret = regrets(scores[0], METRICS[board.metric].higher_is_better)
    seconds, megabytes = finished_costs(table)
    for row in range(len(table)):
        folds = [_folds(board, row, name) for name in metrics]
        spans = _spans(scores[0][row], folds[0])
        yield [
            {
                "algorithm": table.algorithms[column],
                "status": STATUSES[table.status[row, column]],
                "rank": board.standings.rank[row, column],
                "regret": regret[row, column],
                "scores": [
                    (mean[row, column], _spread(each[column])) for mean, each in zip(scores, folds, strict=True)
                ],
                "span": spans[column],
                "folds": len(folds[0][column]),
                "seconds": seconds[row, column],
                "megabytes": megabytes[row, column],
            }
            for column in np.argsort(regret[row], kind="stable")
            if table.status[row, column] != NOT_RUN
        ]


def _folds(board: Board, row: int, metric: str) -> list[list[float]]:
    """Each algorithm's scores on the folds that it ran."""
    table = board.table
    if metric not in table.fold_metrics:
        return [[] for _ in table.algorithms]
    scores = table.fold_scores[row, :, table.fold_metrics.index(metric)]
    return [folds[~np.isnan(folds)].tolist() for folds in scores]


def _spread(folds: list[float]) -> float | None:
    return float(np.std(folds, ddof=1)) if len(folds) > 1 else None


def _spans(means: np.ndarray, folds: list[list[float]]) -> list[list[float] | None]:
    """Lowest fold, mean and highest fold, in percent of the range that all algorithms cover."""
    ends = np.array(
        [[min(each, default=mean), mean, max(each, default=mean)] for mean, each in zip(means, folds, strict=True)]
    )
    low, high = np.fmin.reduce(ends, axis=None), np.fmax.reduce(ends, axis=None)
    scaled = (100 * (ends - low) / max(high - low, 1e-12)).round(1)
    return [None if np.isnan(span).any() else span.tolist() for span in scaled]


def _similar(board: Board) -> Iterator[list[int]]:
    """For each data set, the nearest of other families, by the distance that `predict` uses."""
    table, block = board.table, 500
    likeness, features = Likeness.fit(table), columns(table)
    for start in range(0, len(table), block):
        rows = slice(start, start + block)
        distances = likeness.distances(table, {name: values[rows] for name, values in features.items()})
        distances[table.families[rows, None] == table.families] = np.inf
        for apart in distances:
            yield [int(row) for row in np.argsort(apart, kind="stable")[:SIMILAR] if np.isfinite(apart[row])]
