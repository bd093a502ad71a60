"""Our learner, without probes, on the score tables of two papers."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from camels.errors import InputError
from camels.features.measures import PAPER_MEASURES
from camels.rounding import significant
from camels.selection.examples import Examples, family_folds
from camels.selection.forecast import held_out
from camels.selection.judging import Contest, constant_merit, order_of
from camels.selection.learners import OURS, paper_forest

FOREST_REPEATS = 5
COUNTS_2024 = (
    *("users", "items", "rows", "density", "users_per_item", "items_per_user"),
    *("user_rows_max", "user_rows_min", "item_rows_max", "item_rows_min", "user_rows_mean", "item_rows_mean"),
)


def published_report(folder: Path) -> dict[str, Any]:
    """One data set is left out at a time, as in the papers."""
    try:
        measures = pd.read_csv(folder / "camels-2022-features.csv", index_col="dataset").set_axis(
            PAPER_MEASURES, axis=1
        )
        runs = pd.read_csv(folder / "camels-2022-scores.csv")
        errors = {
            metric: runs[runs["metric"] == metric.upper()].pivot(index="dataset", columns="algorithm", values="score")
            for metric in ("rmse", "mae")
        }
        implicit = pd.read_csv(folder / "implicit-2024-ndcg10.csv")
    except (OSError, ValueError, KeyError) as error:
        raise InputError(f"cannot read the published tables in {folder}: {error}") from None
    counts, ndcg = (
        implicit.iloc[:, : len(COUNTS_2024)].set_axis(COUNTS_2024, axis=1),
        implicit.iloc[:, len(COUNTS_2024) :],
    )
    return {
        "camels-2022": {
            name: _judge(name, False, measures, scores.loc[measures.index]) for name, scores in errors.items()
        },
        "implicit-2024": {"ndcg@10": _judge("ndcg@10", True, counts, ndcg)},
    }


def _judge(metric: str, higher_is_better: bool, features: pd.DataFrame, scores: pd.DataFrame) -> dict[str, Any]:
    described = {str(name): column.to_numpy(float) for name, column in features.items()}
    rows, truth = np.arange(len(scores)), scores.to_numpy(float)
    weights, whole = np.ones(len(rows)), np.ones(len(rows), bool)
    examples = Examples(metric, higher_is_better, list(scores.columns), described, truth, rows, weights, whole)
    sign, tried = 1 if higher_is_better else -1, np.ones(truth.shape, bool)
    wins = sign * truth == np.nanmax(sign * truth, axis=1, keepdims=True)
    merits = {
        "oracle": sign * truth,
        "camels": sign * held_out(OURS, examples, len(rows)),
        "single_best": np.array(
            [constant_merit(examples.take(~out), tried[~out]) for out in family_folds(rows, len(rows))]
        ),
        # The 2022 paper's single best, which it chose on all data sets.
        "most_wins": np.tile(wins.sum(axis=0), (len(rows), 1)).astype(float),
    }
    repeats = range(1 if higher_is_better else FOREST_REPEATS)
    merits |= {f"paper_forest {seed}": sign * held_out(paper_forest(seed), examples, len(rows)) for seed in repeats}
    contest = Contest(examples, tried, merits, {name: order_of(merit, tried) for name, merit in merits.items()})
    true_order = contest.orders["oracle"]
    figures = pd.DataFrame(contest.summary(rows)).T[["regret", "top1_accuracy", "spearman"]]
    for name, order in contest.orders.items():
        figures.loc[name, "mean_score"] = np.nanmean(truth[rows, order[:, 0]])
        figures.loc[name, "recall_at_3"] = (order[:, :3, None] == true_order[:, None, :3]).sum() / 3 / len(rows)
    means = figures.groupby(lambda name: name.split()[0], sort=False).mean()
    return {name: {key: significant(value, 4) for key, value in row.items()} for name, row in means.iterrows()}
