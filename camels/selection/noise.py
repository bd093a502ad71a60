"""How far a measured score is from what another split would give."""

import numpy as np

from camels.protocol.splits import FOLDS
from camels.records.table import ScoreTable
from camels.selection.regret import FLOOR

UNKNOWN_NOISE = 2.0
Z_80 = 1.2816  # half the width of a normal 80% interval


def fold_noise(table: ScoreTable, metric: str) -> float:
    """The relative spread between folds, times the root of a fold's test rows; typical over the table."""
    kind = metric.partition("@")[0]
    if not (kept := [name for name in (metric, f"{kind}@10") if name in table.fold_metrics]):
        return UNKNOWN_NOISE
    folds = np.ma.masked_invalid(table.fold_scores[:, :, table.fold_metrics.index(kept[0])].astype(float))
    relative = folds.std(axis=2, ddof=1) / np.ma.maximum(np.abs(folds.mean(axis=2)), FLOOR)
    rows = table.features[:, table.feature_names.index("rows")]
    scaled = (relative * np.sqrt(rows / FOLDS)[:, None])[folds.count(axis=2) > 1].compressed()
    return float(np.median(scaled)) if len(scaled) else UNKNOWN_NOISE


def margins(known: ScoreTable, metric: str, typical: float) -> np.ndarray:
    """Half the 80% interval of each score of one data set: from its folds where they can tell, else as is typical."""
    scores = np.abs(known.values(metric)[0])
    runs = np.maximum(1, (~np.isnan(known.fold_scores[0])).sum(axis=2).max(axis=1, initial=0))
    variance = (typical * scores) ** 2 / (known.features_of(0)["rows"] / FOLDS)
    if metric in known.fold_metrics:
        squares = np.nansum((known.fold_scores[0, :, known.fold_metrics.index(metric)] - scores[:, None]) ** 2, axis=1)
        variance = (variance + squares) / runs  # the typical value counts as one more fold
    return Z_80 * np.sqrt(variance / runs)
