"""Counts and moments of the whole data set."""

import numpy as np

from camels.data.arrays import blocks
from camels.data.interactions import Interactions, Shape

# The 17 measures of Wegmeth and Beel (2022), in the order of their table.
PAPER_MEASURES = (
    *("users", "items", "rating_min", "rating_max", "rating_mean", "rating_mean_normalised", "rows"),
    *("user_rows_max", "user_rows_min", "item_rows_max", "item_rows_min", "user_rows_mean", "item_rows_mean"),
    *("rating_skew", "rating_kurtosis", "rating_std", "rating_variance"),
)


def shape_of(features: dict[str, float]) -> Shape:
    return Shape(*(features[name] for name in Shape._fields))


def count_measures(data: Interactions) -> dict[str, float]:
    measures = data.shape._asdict() | {"density": len(data) / data.n_users / data.n_items}
    for side, counts in (("user", data.user_counts), ("item", data.item_counts)):
        ascending = np.sort(counts)
        measures |= {
            f"{side}_rows_min": ascending[0],
            f"{side}_rows_max": ascending[-1],
            f"{side}_rows_mean": len(data) / len(counts),
            f"{side}_rows_median": ascending[len(counts) // 2],
            f"{side}_gini": 1 + (1 - 2 * np.cumsum(ascending).sum(dtype=float) / len(data)) / len(counts),
            f"{side}_rare_share": ascending[ascending < (10 if side == "user" else 5)].sum() / len(data),
        }
    return measures


def rating_measures(data: Interactions) -> dict[str, float]:
    parts = [np.unique(data.values[block], return_counts=True) for block in blocks(len(data))]
    levels, level_of = np.unique(np.concatenate([part[0] for part in parts]).astype(float), return_inverse=True)
    shares = np.bincount(level_of, np.concatenate([part[1] for part in parts])) / len(data)
    mean = shares @ levels
    variance, third, fourth = (shares @ (levels - mean) ** power for power in (2, 3, 4))
    starts = data.user_starts[:-1]
    constant = np.minimum.reduceat(data.values, starts) == np.maximum.reduceat(data.values, starts)
    return {
        "rating_min": levels[0],
        "rating_max": levels[-1],
        "rating_mean": mean,
        "rating_mean_normalised": (mean - levels[0]) / (levels[-1] - levels[0]),
        "rating_skew": third / variance**1.5,
        "rating_kurtosis": fourth / variance**2 - 3,
        "rating_std": variance**0.5,
        "rating_variance": variance,
        "rating_levels": len(levels),
        "rating_entropy": -shares @ np.log2(shares),
        "rating_mode_share": shares.max(),
        "rating_ends_share": shares[0] + shares[-1],
        "constant_user_share": data.user_counts[constant].sum() / len(data),
    }
