"""Order the registry by greedy coverage on corpus samples, leaving out the sealed families.

Usage: choose_portfolio.py rating|ranking [SHARED_FOLDER]
Each step adds the entry that most lowers the mean regret of the best entry so far. Runs are cached.
"""

import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd

from camels.evaluation.limits import Limits
from camels.evaluation.pool import open_pool
from camels.evaluation.runner import run_algorithms
from camels.progress import note
from camels.protocol.dataset import load
from camels.protocol.metrics import METRICS
from camels.protocol.tasks import TASKS
from camels.recommenders.portfolio import choose
from camels.selection.families import is_sealed

SAMPLE_ROWS, SAMPLE_ITEMS, FAMILIES = 25_000, 2_000, 24
JUDGED = {"rating": ["rmse", "mae"], "ranking": ["ndcg@10", "recall@20"]}


def sample(path: Path) -> pd.DataFrame:
    rows = pd.read_parquet(path)
    rows = rows[rows["item"].isin(rows["item"].value_counts().index[:SAMPLE_ITEMS])]
    sizes = rows.groupby("user").size()
    sizes = sizes[sizes.between(5, 1000)].sample(frac=1, random_state=0)
    return rows[rows["user"].isin(sizes.index[sizes.cumsum() <= SAMPLE_ROWS])]


def measure(task: str, corpus: Path) -> pd.DataFrame:
    manifest = pd.read_csv(corpus / "manifest.csv")
    usable = manifest[~manifest["family"].map(is_sealed) & (manifest["rows"] >= 10_000)]
    usable = usable[usable["feedback"] == ("explicit" if task == "rating" else "implicit")]
    names = usable.sample(frac=1, random_state=0).drop_duplicates("family")["name"][:FAMILIES]
    rows = []
    with closing(open_pool()) as pool:
        for name in names:
            note(name)
            dataset = load(sample(corpus / f"{name}.parquet"), {"task": task})
            for result in run_algorithms(dataset, choose(TASKS[task], "all"), pool, Limits.of(30), folds=1):
                seconds = result.get("fit_seconds", 0) + result.get("score_seconds", 0)
                rows.append({"set": name, "algorithm": result["algorithm"], "seconds": seconds, **result["scores"]})
    return pd.DataFrame(rows)


def regrets(runs: pd.DataFrame, metric: str) -> pd.DataFrame:
    scores = runs.pivot(index="set", columns="algorithm", values=metric)
    if METRICS[metric].higher_is_better:
        return (1 - scores.div(scores.max(axis=1), axis=0)).fillna(1)
    return (scores.div(scores.min(axis=1), axis=0) - 1).fillna(1).clip(upper=1)


def main(task: str, shared: str = "../shared") -> None:
    runs = measure(task, Path(shared) / "corpus")
    table = pd.concat([regrets(runs, metric) for metric in JUDGED[task]])
    seconds = runs.groupby("algorithm")["seconds"].mean()
    best = pd.Series(np.inf, table.index)
    print(f"{'entry':44} covered   alone  wins seconds")
    for _ in range(len(seconds)):
        covered = table.clip(upper=best, axis=0).mean()
        chosen = (covered + 1e-9 * table.mean()).idxmin()
        alone = table.pop(chosen)
        best = np.minimum(best, alone)
        print(f"{chosen:44} {best.mean():7.3%} {alone.mean():7.2%} {(alone == 0).sum():5} {seconds[chosen]:7.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
