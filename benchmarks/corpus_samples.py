"""Small rating sets cut from large ones. Which algorithm wins varies most on small data, where real sets are few."""

import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from pyarrow.parquet import read_metadata

from camels.protocol.splits import FOLDS

SIZES = (1300, 3500)  # rows
LEAST_ROWS, LEAST_PARENT_ROWS = 800, 10_000


def cut(ratings: pd.DataFrame, name: str, number: int) -> pd.DataFrame:
    """Random users' ratings of the 30 to 1,500 commonest items, so that samples differ in density."""
    rng, size = np.random.default_rng([zlib.crc32(name.encode()), number]), SIZES[number]
    items = ratings["item"].value_counts().index[: int(np.exp(rng.uniform(np.log(30), np.log(1500))))]
    head = ratings[ratings["item"].isin(items)]
    counts = head["user"].value_counts()
    counts = counts[(counts >= 5) & (counts < size / 15)].sample(frac=1, random_state=number)
    return head[head["user"].isin(counts.index[counts.cumsum() <= size])]


def samples(manifest: pd.DataFrame, folder: Path) -> Iterator[dict[str, object]]:
    """Write the samples of each family's largest rating set, and give their rows for the manifest."""
    folder.mkdir(parents=True, exist_ok=True)
    rated = manifest[manifest["task"] == "rating"]
    rated = rated.assign(rows=[read_metadata(file).num_rows for file in rated["file"]]).sort_values("rows")
    for parent in rated[rated["rows"] > LEAST_PARENT_ROWS].groupby("family").tail(1).itertuples():
        ratings = pd.read_parquet(parent.file, columns=["user", "item", "rating"])
        for number in range(len(SIZES)):
            if len(sample := cut(ratings, parent.name, number)) > LEAST_ROWS:
                name = f"{parent.name}-cut-{number + 1}"
                sample.to_parquet(file := (folder / f"{name}.parquet").resolve(), index=False)
                about = {"family": parent.family, "domain": parent.domain, "credit": parent.credit}
                yield {"file": file, "task": "rating", "folds": FOLDS, "name": name, "sample_of": parent.name, **about}
