"""Top-10 lists for all users from Surprise's SVD: by CaMeLS, and by the way in Surprise's FAQ.

    python benchmarks/top_lists_speed.py

Each runs in a process of its own, on one thread. The time is that of the lists, after the fit. The memory is the
whole process's peak, with reading and fitting. On MovieLens 1M, Surprise's way needs several gigabytes.
"""

import json
import os
import resource
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial

LENGTH = 10


def with_camels(file: str) -> Callable[[], int]:
    import camels

    model = camels.build(file, "surprise.SVD")
    return lambda: len(model.recommend_all(LENGTH)["item"])


def with_surprise(file: str) -> Callable[[], int]:
    import pandas as pd
    import surprise

    rows = pd.read_parquet(file, columns=["user", "item", "rating"])
    reader = surprise.Reader(rating_scale=(rows["rating"].min(), rows["rating"].max()))
    trainset = surprise.Dataset.load_from_df(rows, reader).build_full_trainset()
    model = surprise.SVD(random_state=0).fit(trainset)

    def lists() -> int:
        by_user = defaultdict(list)
        for prediction in model.test(trainset.build_anti_testset()):
            by_user[prediction.uid].append((prediction.est, prediction.iid))
        best = [sorted(scored, key=lambda pair: pair[0], reverse=True)[:LENGTH] for scored in by_user.values()]
        return sum(map(len, best))

    return lists


WAYS = {"CaMeLS": with_camels, "Surprise": with_surprise}


def measure_here(way: str, file: str) -> None:
    lists = WAYS[way](file)
    start = time.perf_counter()
    rows = lists()
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps({"seconds": seconds, "peak_mb": peak, "rows": rows}))


def main() -> None:
    from tuning_runs import corpus_file, kept, parser_for

    from camels.evaluation.worker import THREAD_VARIABLES

    parser = parser_for(__doc__, "top_lists_speed", tunes=False)
    parser.add_argument("--set", default="movielens-1m")
    arguments = parser.parse_args()

    def measure(way: str) -> dict:
        command = [sys.executable, __file__, "--way", way, corpus_file(arguments, arguments.set)]
        return json.loads(subprocess.check_output(command, env=os.environ | dict.fromkeys(THREAD_VARIABLES, "1")))

    runs = {way: kept(arguments, f"{arguments.set} {way}", partial(measure, way)) for way in WAYS}
    print("| | seconds | peak MB | listed items |\n|---|---|---|---|")
    for way, run in runs.items():
        print(f"| {way} | {run['seconds']:.2f} | {run['peak_mb']:,.0f} | {run['rows']:,} |")
    ours, theirs = runs.values()
    print(f"\n{theirs['seconds'] / ours['seconds']:.0f} times as fast (target 10),", end=" ")
    print(f"in {ours['peak_mb'] / theirs['peak_mb']:.0%} of the memory (target under 25%).")


if __name__ == "__main__":
    measure_here(*sys.argv[2:]) if sys.argv[1:2] == ["--way"] else main()
