"""`camels evaluate` with the default portfolio on generated ratings, under the memory limit of a 16 GB machine."""

import argparse
import json
import runpy
import tempfile
from pathlib import Path

from timing import CAMELS, measure

MEMORY_LIMIT = 0.75 * 16 * 1024  # the default on such a machine


def main(rows: int, time_limit: float) -> None:
    make_ratings = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "make_ratings.py"))["make_ratings"]
    with tempfile.TemporaryDirectory() as home:
        make_ratings(rows).to_parquet(file := Path(home, "ratings.parquet"))
        limits = f"--time-limit={time_limit}", f"--memory-limit={MEMORY_LIMIT}"
        cost = measure(*CAMELS, "evaluate", file, *limits, home=home)
        record = json.loads(next(Path(home).rglob("rating/*/*/*.json")).read_bytes())
    for result in record["results"]:
        print(result["algorithm"], result["status"], *(result.get(name, "") for name in ("fit_seconds", "memory_mb")))
    print(f"{rows:,} rows: {cost}; all processes together {cost.together:,.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10**7)
    parser.add_argument("--time-limit", type=float, default=600)
    main(**vars(parser.parse_args()))
