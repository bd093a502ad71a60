"""Selection quality, by leaving families out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from camels.features.measures import PAPER_MEASURES, shape_of
from camels.progress import progress_bar
from camels.protocol.definition import Protocol
from camels.protocol.splits import training_shape
from camels.protocol.tasks import TASKS
from camels.records.table import COSTS, NOT_RUN, ScoreTable
from camels.rounding import significant
from camels.selection.costs import fit_costs, predict_costs
from camels.selection.examples import Examples, family_folds
from camels.selection.families import family_means, is_sealed
from camels.selection.forecast import Forecast, held_out
from camels.selection.judging import Contest, constant_merit, order_of
from camels.selection.learners import LEARNERS, OURS, Learner
from camels.selection.ties import predicted_ties, preferred

HEADLINE = ("rmse", "mae", "ndcg@10")
MOST_FOLDS = 80  # with more families than this, several are left out at a time
MOST_DATASETS = 600  # of larger tables, the weightiest are used
FEWEST_FAMILIES = 3
LARGE = 10_000  # rows; on smaller sets, which algorithm measures best is largely chance
FEATURE_SETS: dict[str, Callable[[str], bool]] = {
    "paper_measures": lambda name: name in PAPER_MEASURES,
    "no_probes": lambda name: not name.startswith("probe"),
    "probes_and_scale": lambda name: name.startswith("probe") or name in ("rows", "rating_std"),
}


def benchmark_report(
    tables: Sequence[ScoreTable], metrics: Sequence[str] = HEADLINE, learners: Sequence[Learner] = ()
) -> dict[str, Any]:
    """`metrics` holds each method's figures, `details` the rest for each metric, and `costs` those for each task."""
    from threadpoolctl import threadpool_limits

    report: dict[str, Any] = {"metrics": {}, "details": {}, "costs": {}}
    rivals = {learner.name: learner for learner in (*LEARNERS.built_in(), *learners) if learner is not OURS}
    for table in sorted(tables, key=lambda table: table.protocol != Protocol(table.protocol.task)):
        table = table.take(np.sort(np.argsort(-table.weights, kind="stable")[:MOST_DATASETS]))
        wanted = [name for name in metrics if name in table.metrics and name not in report["metrics"]]
        if not wanted or table.protocol.task not in {task.name for task in TASKS.built_in()}:
            continue
        if len(set(table.families[table.whole])) < FEWEST_FAMILIES:
            continue
        with threadpool_limits(1):
            costs = _held_out_costs(table)
            report["costs"].setdefault(table.protocol.task, _cost_accuracy(table.take(table.whole), costs[table.whole]))
            for metric in wanted:
                rows = ~np.isnan(table.values(metric)).all(axis=1)
                if len(set(table.families[rows & table.whole])) >= FEWEST_FAMILIES:
                    report["metrics"][metric], report["details"][metric] = _judge(
                        table.take(rows), metric, costs[rows], rivals
                    )
    return report


def _held_out_costs(table: ScoreTable) -> np.ndarray:
    predicted = np.empty(table.costs.shape)
    for tested in family_folds(table.families, 10):
        coefficients = fit_costs(table.take(~tested))
        for row in np.flatnonzero(tested).tolist():
            shape = training_shape(shape_of(table.features_of(row)))
            predicted[row] = predict_costs(coefficients, table.algorithms, table.protocol.task, shape)
    return predicted


def _cost_accuracy(table: ScoreTable, predicted: np.ndarray) -> dict[str, float]:
    """The share of runs whose cost was predicted within a factor of two."""
    shares = {}
    for column, cost in enumerate(COSTS):
        measured = table.values(cost)
        close = (predicted[:, :, column] <= 2 * measured) & (measured <= 2 * predicted[:, :, column])
        shares[cost] = _share(close, ~np.isnan(measured), table.families)
    return shares


def _share(hits: np.ndarray, counted: np.ndarray, families: np.ndarray) -> float:
    rows = counted.any(axis=1)
    return significant(
        family_means((hits & counted)[rows].sum(axis=1) / counted[rows].sum(axis=1), families[rows]).mean(), 4
    )


def _judge(
    table: ScoreTable, metric: str, costs: np.ndarray, rivals: dict[str, Learner]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Samples help the learners that can use them, but count in no figure except their own."""
    examples, tried, whole = Examples.of(table, metric), table.status != NOT_RUN, table.whole
    sign = 1 if examples.higher_is_better else -1
    # Like `predict`, every learner but the paper's passes over what is not expected to fit the limits.
    affordable = tried & (costs[:, :, :2].sum(axis=2) <= table.limits[:, :1]) & (costs[:, :, 2] <= table.limits[:, 1:])
    affordable |= tried & ~affordable.any(axis=1, keepdims=True)
    with progress_bar(f"Leaving families out for {metric}", len(rivals) + 2) as advance:
        ours, order, inside = _as_advised(examples, affordable, costs[:, :, 0])
        merits = {"camels": ours, "single_best": np.empty(tried.shape)}
        for tested in family_folds(examples.families, MOST_FOLDS):
            merits["single_best"][tested] = constant_merit(examples.take(whole & ~tested), tried[whole & ~tested])
        for name, learner in rivals.items():
            advance(1)
            merits[name] = sign * held_out(learner, examples, MOST_FOLDS)
        merits["oracle"] = sign * examples.scores
        unaware = ("single_best", "paper_forest", "oracle")
        orders = {name: order_of(merit, tried if name in unaware else affordable) for name, merit in merits.items()}
        contest = Contest(examples, tried, merits, orders | {"camels": order})
        ablations = _ablations(contest, affordable)
    ran, sealed = ~np.isnan(examples.scores), np.array([is_sealed(family) for family in examples.families])

    def summary(rows: np.ndarray) -> dict[str, Any]:
        figures = contest.summary(rows)
        figures["camels"]["interval_coverage"] = _share(inside[rows], ran[rows], examples.families[rows])
        return figures

    parts = {
        "open": ~sealed,
        "sealed": sealed,
        "without_failures": (ran == tried).all(axis=1),
        "large": examples.features["rows"] >= LARGE,
    }
    parts = {name: rows & whole for name, rows in parts.items()} | {"samples": ~whole}
    folds = table.fold_scores[:, :, table.fold_metrics.index(metric)] if metric in table.fold_metrics else None
    details = {
        "task": table.protocol.task,
        **_sizes(examples.families[whole]),
        "algorithms": len(examples.algorithms),
        "single_best": examples.algorithms[int(constant_merit(examples.take(whole), tried[whole]).argmax())],
        "parts": {
            name: _sizes(examples.families[rows]) | {"methods": summary(rows)}
            for name, rows in parts.items()
            if rows.any()
        },
        "other_folds": None if folds is None else contest.on_other_folds(folds),
        "ablations": ablations,
    }
    return summary(whole), details


def _sizes(families: np.ndarray) -> dict[str, int]:
    return {"datasets": len(families), "families": len(set(families))}


def _as_advised(
    examples: Examples, allowed: np.ndarray, seconds: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Our merits, the order that `predict` would give, ties included, and which true scores its intervals hold."""
    merit, order, inside = np.empty(allowed.shape), np.empty(allowed.shape, int), np.empty(allowed.shape, bool)
    for tested in family_folds(examples.families, MOST_FOLDS):
        forecast, unseen = Forecast.fit(OURS, examples.take(~tested)), examples.take(tested)
        scores, low, high = forecast(unseen.features)
        inside[tested] = (low <= unseen.scores) & (unseen.scores <= high)
        merit[tested] = scores if examples.higher_is_better else -scores
        for row, places in zip(np.flatnonzero(tested), order_of(merit[tested], allowed[tested]), strict=True):
            tied = predicted_ties(merit[row, places], forecast.gap_errors[places[0], places]) & allowed[row, places]
            first = preferred(seconds[row, places], tied)
            order[row] = np.r_[places[first], np.delete(places, first)]
    return merit, order, inside


def _ablations(contest: Contest, allowed: np.ndarray) -> dict[str, Any]:
    """Our regret with fewer features, and with fewer data sets to learn from."""
    examples = contest.examples

    def regret(learner: Learner, seen: Examples) -> float:
        picks = order_of(held_out(learner, seen, 10) * (1 if seen.higher_is_better else -1), allowed)[:, 0]
        lost = contest.regret[np.arange(len(picks)), picks]
        return float(family_means(lost[seen.whole], seen.families[seen.whole]).mean())

    def starved(share: float, seed: int) -> Learner:
        def fit(training: Examples) -> Any:
            names = np.random.default_rng(seed).permutation(np.unique(training.families))
            return OURS.fit(training.take(np.isin(training.families, names[: max(1, round(share * len(names)))])))

        return Learner("starved", fit)

    by_features = {"all": regret(OURS, examples)} | {
        label: regret(
            OURS, replace(examples, features={name: values for name, values in examples.features.items() if keep(name)})
        )
        for label, keep in FEATURE_SETS.items()
    }
    by_size: dict[int | str, Any] = {
        round(0.9 * share * examples.whole.sum()): np.mean(
            [regret(starved(share, seed), examples) for seed in range(3)]
        )
        for share in (0.125, 0.25, 0.5)
    } | {round(0.9 * examples.whole.sum()): by_features["all"]}
    if not examples.whole.all():
        by_size["no_samples"] = regret(Learner("whole", lambda seen: OURS.fit(seen.without_samples())), examples)
    return {
        "features": {label: significant(value, 4) for label, value in by_features.items()},
        "datasets": {str(count): significant(float(value), 4) for count, value in by_size.items()},
    }
