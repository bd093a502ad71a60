"""Time the training of all models: on the records, and on a simulated table of many more.

Usage: train_speed.py [RECORDS] [COUNT]
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from camels.records.store import read_donations
from camels.records.table import ScoreTable
from camels.selection.model import Model
from camels.selection.trust import trusted_tables


def simulated(table: ScoreTable, count: int) -> ScoreTable:
    """Copies of real rows with 3% noise, in families of two."""
    rng = np.random.default_rng(0)
    copies = table.take(rng.integers(len(table), size=count))
    listings = [row._replace(family=f"family {number // 2}", weight=0.5) for number, row in enumerate(copies.datasets)]
    features, scores = (values * rng.lognormal(0, 0.03, values.shape) for values in (copies.features, copies.scores))
    return replace(copies, datasets=listings, features=features, scores=scores)


def main(records: str = "records", count: str = "10000") -> None:
    real = trusted_tables(read_donations(Path(records)))
    for tables in (real, [simulated(table, int(count) // len(real)) for table in real]):
        start = time.perf_counter()
        metrics = sum(len(Model.fit(table).forecasts) for table in tables)
        print(
            f"{sum(map(len, tables)):,} data sets, {metrics} metrics: {time.perf_counter() - start:.0f} s", flush=True
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
