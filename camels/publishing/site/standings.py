"""How each algorithm stands on each data set. The browser only averages these numbers over the reader's choice."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from camels.protocol.metrics import METRICS
from camels.records.table import COSTS, NOT_RUN, OK, ScoreTable
from camels.selection.families import family_means
from camels.selection.regret import failures_as_worst, regrets

LEAST_SECONDS, LEAST_MEGABYTES = 1e-3, 1.0  # a geometric mean needs a floor


@dataclass(frozen=True)
class Standings:
    """Data set x algorithm, NaN where an algorithm was not run or the data set does not count."""

    regret: np.ndarray
    rank: np.ndarray  # ties share their mean rank, and every failure is last
    families: np.ndarray

    @classmethod
    def of(cls, table: ScoreTable, metric: str) -> "Standings":
        scores = table.values(metric)
        scored = ~np.isnan(scores)
        entered = scored | failures(table)
        field = entered.sum(axis=1) * scored.any(axis=1)
        # A good rank among a few algorithms would be cheap.
        fewest = max(2, np.median(field[field > 0]) / 2) if field.any() else 2
        counted = entered & (field >= fewest)[:, None]
        regret = regrets(scores, METRICS[metric].higher_is_better)
        rank = np.where(scored, rankdata(np.nan_to_num(regret, nan=np.inf), axis=1), field[:, None])
        regret = _with_failures(regret, telling=(2 * scored.sum(axis=1) > field) & (field >= fewest))
        return cls(np.where(counted, regret, np.nan), np.where(counted, rank, np.nan), table.families)

    def means(self, column: int, rows: np.ndarray | bool = True) -> dict[str, float] | None:
        """One algorithm's figures on some of the data sets, with families weighing equally."""
        rows = rows & ~np.isnan(self.rank[:, column])
        if not rows.any():
            return None
        rank, regret = (family_means(values[rows, column], self.families[rows]) for values in (self.rank, self.regret))
        return {"rank": rank.mean(), "regret": regret.mean(), "datasets": int(rows.sum()), "families": len(rank)}

    def order(self) -> list[dict[str, float]]:
        """Best first. Algorithms that were run on less than half of the families come last, with no place."""
        families = len(set(self.families[~np.isnan(self.rank).all(axis=1)]))
        entries = [
            means | {"column": column, "placed": 2 * means["families"] >= families}
            for column in range(self.rank.shape[1])
            if (means := self.means(column))
        ]
        return sorted(entries, key=lambda entry: (not entry["placed"], entry["rank"]))

    def positions(self) -> np.ndarray:
        """Two principal components of the ranks: data sets lie close if the same algorithms do well on them."""
        known = ~np.isnan(self.rank)
        relative = np.nan_to_num(self.rank) / np.maximum(known.sum(axis=1, keepdims=True), 1)
        centred = np.where(known, relative - relative.sum(axis=0) / np.maximum(known.sum(axis=0), 1), 0)
        axes = np.linalg.eigh(np.pad(centred.T @ centred, (0, 1)))[1][:-1, :-3:-1]
        strongest = axes[np.abs(axes).argmax(axis=0), [0, 1]]
        return centred @ (axes * np.sign(strongest))  # the sign of an axis is otherwise arbitrary


def _with_failures(regret: np.ndarray, telling: np.ndarray) -> np.ndarray:
    """Where few runs finished, the worst of them is near the best, and failing would cost next to nothing."""
    usual_worst = np.median(np.nanmax(regret[telling], axis=1)) if telling.any() else 0
    charged = failures_as_worst(regret)
    return np.where(np.isnan(regret) & ~telling[:, None], np.maximum(charged, usual_worst), charged)


def failures(table: ScoreTable) -> np.ndarray:
    failed: np.ndarray = (table.status != OK) & (table.status != NOT_RUN)
    return failed


def finished_costs(table: ScoreTable) -> tuple[np.ndarray, np.ndarray]:
    """Seconds to fit and score one fold, and peak megabytes, of the runs that finished."""
    seconds = table.values("fit_seconds") + table.values("score_seconds")
    return np.maximum(seconds, LEAST_SECONDS), np.maximum(table.values("memory_mb"), LEAST_MEGABYTES)


def charged_costs(table: ScoreTable) -> list[np.ndarray]:
    """A failure costs as much as the dearest run that finished there, or its own lower bound if that is more."""
    bounds = (table.costs[:, :, COSTS.index(name)] for name in ("fit_seconds", "memory_mb"))
    return [
        np.where(failures(table), np.fmax(failures_as_worst(costs), bound), costs)
        for costs, bound in zip(finished_costs(table), bounds, strict=True)
    ]
