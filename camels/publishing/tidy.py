"""Score tables as tidy frames, which join on `protocol`, `fingerprint` and `algorithm`."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from camels.files import replacing
from camels.records.table import COSTS, NOT_RUN, STATUSES, ScoreTable
from camels.rounding import significant
from camels.spreadsheets import as_text


class Tables(NamedTuple):
    """Records of one data set are merged as for learning. Times are scaled to one reference machine."""

    datasets: pd.DataFrame  # a row for each data set under each protocol
    features: pd.DataFrame  # ... and feature
    runs: pd.DataFrame  # ... and algorithm: its status and costs
    scores: pd.DataFrame  # ... and algorithm and metric
    folds: pd.DataFrame  # ... and algorithm and metric and fold


def tidy(tables: list[ScoreTable]) -> Tables:
    return Tables(*(pd.concat(parts, ignore_index=True) for parts in zip(*map(_tidy, tables), strict=True)))


def _tidy(table: ScoreTable) -> Tables:
    datasets = pd.DataFrame(table.datasets)
    for column in ("records", "donors", "rerun"):
        datasets[column] = datasets[column].map("; ".join)
    datasets = datasets.astype(dict.fromkeys(("name", "domain", "credit", "sample_of"), "string"))
    rules = table.protocol.to_json()
    datasets.insert(0, "protocol", rules.pop("hash")[:12])
    datasets.insert(1, "task", rules.pop("task"))
    datasets = datasets.assign(**rules).rename(columns={"version": "protocol_version"}).astype({"min_rating": float})

    def long(known: np.ndarray, axes: dict[str, Any], **values: np.ndarray) -> pd.DataFrame:
        rows, *places = np.nonzero(known)
        keys = datasets[["protocol", "task", "fingerprint", "name"]].take(rows).reset_index(drop=True)
        labels = {name: np.array(axis, object)[place] for (name, axis), place in zip(axes.items(), places, strict=True)}
        return keys.assign(**labels, **{name: as_written(array[known]) for name, array in values.items()})

    algorithm, costs = {"algorithm": table.algorithms}, dict(zip(COSTS, np.moveaxis(table.costs, 2, 0), strict=True))
    by_fold = algorithm | {"metric": table.fold_metrics, "fold": range(1, table.fold_scores.shape[-1] + 1)}
    return Tables(
        datasets,
        long(~np.isnan(table.features), {"feature": table.feature_names}, value=table.features),
        long(table.status != NOT_RUN, algorithm, status=np.array(STATUSES, object)[table.status], **costs),
        long(~np.isnan(table.scores), algorithm | {"metric": table.metrics}, score=table.scores),
        long(~np.isnan(table.fold_scores), by_fold, score=table.fold_scores).astype({"fold": int}),
    )


def as_written(values: np.ndarray) -> np.ndarray:
    """Records hold six digits; float32 would add noise after them."""
    return np.array([significant(value, 6) for value in values.tolist()]) if values.dtype == np.float32 else values


def write_frame(frame: pd.DataFrame, path: Path) -> None:
    """As Parquet or CSV, by the suffix. In CSV, an apostrophe keeps a spreadsheet from running text as a formula."""
    with replacing(path) as scratch:
        if path.suffix == ".parquet":
            frame.to_parquet(scratch, index=False)
            return
        guarded = {
            name: column.map({text: as_text(text) for text in column.dropna().unique()})
            for name, column in frame.items()
            if not pd.api.types.is_numeric_dtype(column)
        }
        csv.write_csv(pa.Table.from_pandas(frame.assign(**guarded), preserve_index=False), str(scratch))
