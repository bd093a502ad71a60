"""How good a method's rankings were, with families weighing equally."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from camels.rounding import significant
from camels.selection.examples import Examples
from camels.selection.families import family_means
from camels.selection.regret import failures_as_worst, regrets

RESAMPLES = 2000
BASELINES = ("single_best", "paper_forest")


@dataclass(frozen=True)
class Contest:
    """Held-out choices of several methods, on the same data sets."""

    examples: Examples
    tried: np.ndarray  # data set x algorithm: was it run, with whatever end
    merits: dict[str, np.ndarray]  # method -> data set x algorithm, higher being better
    orders: dict[str, np.ndarray]  # method -> data set x place: the algorithm advised there

    @cached_property
    def regret(self) -> np.ndarray:
        return failures_as_worst(regrets(self.examples.scores, self.examples.higher_is_better))

    @cached_property
    def correlations(self) -> dict[str, np.ndarray]:
        from scipy.stats import rankdata

        scores = self.examples.scores * (1 if self.examples.higher_is_better else -1)

        def centred_ranks(values: np.ndarray) -> np.ndarray:
            ranks = rankdata(np.where(np.isnan(scores), np.nan, values), axis=1, nan_policy="omit")
            ranks = np.nan_to_num(ranks - np.nanmean(ranks, axis=1, keepdims=True))
            return ranks / np.maximum(np.linalg.norm(ranks, axis=1, keepdims=True), 1e-12)

        return {
            method: (centred_ranks(scores) * centred_ranks(merit)).sum(axis=1) for method, merit in self.merits.items()
        }

    def summary(self, rows: np.ndarray) -> dict[str, dict[str, float]]:
        """Each method's figures on some of the data sets. Intervals are 95%, from resampling families in pairs."""
        families, regret = self.examples.families[rows], self.regret[rows]
        leaders = {method: np.take_along_axis(regret, order[rows, :3], axis=1) for method, order in self.orders.items()}
        by_family = {method: family_means(top[:, 0], families) for method, top in leaders.items()}
        count = len(set(families))
        draws = np.random.default_rng(0).integers(count, size=(RESAMPLES, count))
        resampled = {method: means[draws].mean(axis=1) for method, means in by_family.items()}
        report = {}
        for method, top in leaders.items():
            figures = _with_interval("regret", by_family[method].mean(), resampled[method]) | {
                "top1_accuracy": family_means(top[:, 0] == 0, families).mean(),
                "top3_regret": family_means(top.min(axis=1), families).mean(),
                "spearman": np.median(family_means(self.correlations[method][rows], families)),
                # RecZilla's %Diff: the pick's distance from the best, in percent of the worst's
                "percent_diff": 100 * family_means(top[:, 0] / np.maximum(regret.max(axis=1), 1e-12), families).mean(),
            }
            for baseline in (name for name in BASELINES if name in by_family and by_family[name].mean() > 0):
                ratios = resampled[method] / np.maximum(resampled[baseline], 1e-12)
                figures |= _with_interval(
                    f"of_{baseline}", by_family[method].mean() / by_family[baseline].mean(), ratios
                )
            report[method] = {name: significant(value, 4) for name, value in figures.items()}
        return report

    def on_other_folds(self, folds: np.ndarray) -> dict[str, float] | None:
        """Regret on each single fold, where choices made on measured scores have seen only the other folds.

        `folds` is data set x algorithm x fold. The noise floor measures everything, and `confirm_3` our three leaders.
        """
        direction = self.examples.higher_is_better
        found: dict[str, list[float]] = {}
        run = ~np.isnan(folds).all(axis=1)
        rows = np.flatnonzero((run.sum(axis=1) > 1) & self.examples.whole)
        for row in rows:
            scores = folds[row][:, run[row]].T.astype(float)
            regret = failures_as_worst(regrets(scores, direction))
            others = (scores.sum(axis=0) - scores) * (1 if direction else -1)
            others, every_fold = np.nan_to_num(others, nan=-np.inf), np.arange(len(scores))
            three = self.orders["camels"][row, :3]
            picks = {method: order[row, 0] for method, order in self.orders.items() if method in ("camels", *BASELINES)}
            picks |= {"noise_floor": others.argmax(axis=1), "confirm_3": three[others[:, three].argmax(axis=1)]}
            for name, pick in picks.items():
                found.setdefault(name, []).append(regret[every_fold, pick].mean())
        if not len(rows):
            return None
        means = {
            name: family_means(np.array(values), self.examples.families[rows]).mean() for name, values in found.items()
        }
        return {"datasets": len(rows)} | {name: significant(mean, 4) for name, mean in means.items()}


def _with_interval(name: str, value: float, resampled: np.ndarray) -> dict[str, float]:
    low, high = np.quantile(resampled, [0.025, 0.975])
    return {name: value, f"{name}_low": low, f"{name}_high": high}


def order_of(merit: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    return np.argsort(-np.where(allowed, np.nan_to_num(merit, nan=-1e300), -np.inf), axis=1, kind="stable")


def constant_merit(examples: Examples, tried: np.ndarray) -> np.ndarray:
    """Minus each algorithm's mean regret. The single best has the most, among those run on half the weight or more."""
    regret = failures_as_worst(regrets(examples.scores, examples.higher_is_better))
    weights = tried * examples.weights[:, None]
    totals = weights.sum(axis=0)
    mean = (regret * weights).sum(axis=0) / np.maximum(totals, 1e-12)
    return -np.where(totals >= totals.max() / 2, mean, np.maximum(mean, np.median(mean)))
