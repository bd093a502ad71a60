"""Features as a learner sees them: free of the rating scale, on comparable ranges, and with no gaps."""

import re
from dataclasses import dataclass

import numpy as np

from camels.selection.examples import Features

IN_RATING_UNITS = re.compile(r"rating_(min|max|mean|std|variance)|probe_(rmse|mae)")
SIZES = re.compile(r"rows|users|items|density|.*_pairs|.*_rows_.*|rating_levels|probe_(hits|ndcg|sample_share)")
SMALL_RATIOS = re.compile(r"probe_(rmse|mae)_.*")
LEAST_COVERAGE = 0.3  # a feature that fewer records have is not used yet
FURTHEST = 3.5  # standard deviations


def _transform(features: Features) -> dict[str, np.ndarray]:
    seen = {}
    for name, values in features.items():
        if SIZES.fullmatch(name):
            seen[name] = np.log(np.maximum(values, 1e-9))
        elif SMALL_RATIOS.fullmatch(name):
            seen[name] = np.arcsinh(values / 0.03)
        elif name.startswith("probe_ndcg_"):
            seen[name] = np.arcsinh((1 - values) / 0.15)
        elif not IN_RATING_UNITS.fullmatch(name):
            seen[name] = np.arcsinh(values)
    for name in features.keys() & {"probe_rmse", "probe_mae"} if "rating_std" in features else ():
        seen[name] = np.log(np.maximum(features[name] / np.maximum(features["rating_std"], 1e-30), 1e-3))
    return seen


@dataclass(frozen=True)
class Inputs:
    names: np.ndarray
    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def fit(cls, features: Features, weights: np.ndarray) -> "Inputs":
        usable = {}
        for name, values in sorted(_transform(features).items()):
            known = ~np.isnan(values)
            if weights[known].sum() >= LEAST_COVERAGE * weights.sum():
                centre = np.average(values[known], weights=weights[known])
                spread = np.sqrt(np.average((values[known] - centre) ** 2, weights=weights[known]))
                usable[name] = centre, spread if spread > 1e-9 else np.inf
        return cls(np.array(list(usable)), *np.array(list(usable.values())).T)

    def __call__(self, features: Features, furthest: float = FURTHEST) -> np.ndarray:
        seen = _transform(features)
        absent = np.full(len(features["rows"]), np.nan)
        matrix = np.column_stack([seen.get(name, absent) for name in self.names])
        return np.nan_to_num((matrix - self.centre) / self.spread).clip(-furthest, furthest)
