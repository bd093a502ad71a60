"""Print the manifest from which `camels donate --batch` makes the corpus's records.

Usage: corpus_manifest.py [SHARED_FOLDER] [SAMPLES_FOLDER] > manifest.csv
Cheap sets come first, and a family's first sets before its later ones, so that a run cut short is still broad.
"""

import math
import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from corpus_samples import samples

from camels.errors import InputError
from camels.protocol.dataset import Dataset, load
from camels.protocol.splits import FOLDS, training_shape
from camels.recommenders.portfolio import choose

TEST_ROWS = 15_000  # folds are run until this many rows are scored
MANY = 12  # a family's sets beyond this many weigh little, and get a third of the folds
DENSEST = 0.25  # of the rating matrix; beyond it too few unseen items are left to rank


def seconds_per_fold(dataset: Dataset) -> float:
    shape = training_shape(dataset.prepared.data.shape)
    entries = {
        (entry.shares and entry.shares(entry.settings), entry.seconds(shape, entry.settings))
        for entry in choose(dataset.task)
    }
    scoring = 1e-7 * shape.users * shape.items if dataset.task.base == "ranking" else 0
    return sum(seconds for _, seconds in entries) + scoring


def jobs(corpus: Path) -> Iterator[dict[str, object]]:
    for row in pd.read_csv(corpus / "manifest.csv").itertuples():
        tasks = ["rating"] if row.feedback == "explicit" else []
        if not tasks or row.rows / row.users / row.items <= DENSEST:
            tasks.append("ranking")
        for task in tasks:
            file = (corpus / f"{row.name}.parquet").resolve()
            try:
                dataset = load(file, {"task": task})
            except InputError as error:
                print(f"{row.name}, {task}: {error}", file=sys.stderr)
                continue
            folds = min(FOLDS, math.ceil(TEST_ROWS * FOLDS / len(dataset.prepared.data)))
            about = {"name": row.record_name, "family": row.family, "domain": row.domain, "credit": row.credit}
            yield {"file": file, "task": task, "folds": folds, **about, "seconds": folds * seconds_per_fold(dataset)}


def main(shared: str = "../shared", samples_folder: str = "build/samples") -> None:
    table = pd.DataFrame(jobs(Path(shared) / "corpus")).sort_values("seconds")
    earlier = table.groupby(["task", "family"]).cumcount()
    folds = table["folds"].where(earlier < MANY, -(-table["folds"] // 3))
    table = table.assign(folds=folds, seconds=table["seconds"] * folds / table["folds"])
    table = table.loc[(table["seconds"] * (1 + 1.2 * earlier)).sort_values().index]
    cut = pd.DataFrame(samples(table, Path(samples_folder)))
    pd.concat([table, cut]).round(1).to_csv(sys.stdout, index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
