"""`camels evaluate --folds 1` with the paper's 16 algorithms, against calling each library as it documents.

Usage: evaluate_speed.py [--shared FOLDER] [CORPUS_SET ...]
"""

import argparse
import sys
from pathlib import Path

from timing import CAMELS, compare


def main(shared: Path, names: list[str]) -> None:
    print("| Data | plain_evaluate.py | camels evaluate | Speed-up |\n|---|---|---|---|")
    for name in names:
        file = shared / "corpus" / f"{name}.parquet"
        baseline = [sys.executable, shared / "baselines" / "plain_evaluate.py", file]
        plain, ours = compare([baseline, [*CAMELS, "evaluate", file, "--folds", 1, "--algorithms", "paper"]], 1)
        print(f"| {name} | {plain} | {ours} | {plain.seconds / ours.seconds:.1f}x |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("names", nargs="*", default=["movielens-100k", "movielens-1m"])
    main(**vars(parser.parse_args()))
