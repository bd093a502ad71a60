"""`camels predict` on data that is not on record, against the paper's consumer path.

Usage: predict_speed.py [--shared FOLDER] [ROWS ...]
"""

import argparse
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
from pyarrow import csv
from timing import CAMELS, compare

sys.path.append(str(Path(__file__).parents[1] / "examples"))
from make_ratings import make_ratings

LARGEST_BASELINE = 25_000_000


def main(shared: Path, sizes: list[int]) -> None:
    print("| Rows | paper_predict.py | Rating | Its CPU time | Speed-up | Ranking |\n|---|---|---|---|---|---|")
    for rows in sizes:
        with tempfile.TemporaryDirectory() as folder:
            ratings, clicks = Path(folder, "ratings.csv"), Path(folder, "clicks.csv")
            table = pa.table(make_ratings(rows))
            csv.write_csv(table, ratings)
            csv.write_csv(table.drop("rating"), clicks)
            del table
            ours = [[*CAMELS, "predict", file] for file in (ratings, clicks)]
            if rows > LARGEST_BASELINE:
                rating, ranking = compare(ours, 1)
                print(f"| {rows:,} | | {rating} | {rating.user_seconds:.1f} s | | {ranking} |")
                continue
            commands = [[sys.executable, shared / "baselines" / "paper_predict.py", ratings], *ours]
            paper, rating, ranking = compare(commands, 5 if rows <= 10**6 else 1)
            cells = paper, rating, f"{rating.user_seconds:.1f} s", f"{paper.seconds / rating.seconds:.1f}x", ranking
            print(f"| {rows:,} | {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("sizes", type=int, nargs="*", default=[10**5, 10**6, 25 * 10**6, 10**8])
    main(**vars(parser.parse_args()))
