"""What kind of feedback a value column holds."""

from typing import Literal

import numpy as np

from camels.data.raw import RawRows

Feedback = Literal["unary", "ratings", "counts", "unclear"]


def feedback_of(raw: RawRows) -> tuple[Feedback, str]:
    """The kind, and the reason in words."""
    if raw.values is None or np.isnan(raw.values).all():
        return "unary", "there is no value column"
    if raw.value_kind == "count":
        return "counts", "the values are counts"
    low, high = float(np.nanmin(raw.values)), float(np.nanmax(raw.values))
    if low == high:
        return "unary", f"every value is {low:g}"
    span = f"from {low:g} to {high:g}"
    if raw.value_kind == "rating":
        return "ratings", f"the ratings run {span}"
    if raw.value_kind == "unnamed":
        levels, rows = np.unique(raw.values[~np.isnan(raw.values)], return_counts=True)
        whole = bool((levels == np.rint(levels)).all())
        # People use the top of a scale; counts thin out long before their maximum.
        top_share = rows[levels > high - (high - low) / 4].sum() / rows.sum()
        bounded = max(-low, high) <= 10 or (max(-low, high) <= 100 and whole and top_share >= 0.1)
        if bounded and top_share >= 0.01:
            return "ratings", f"the values look like a scale {span}"
        if whole and low >= 0 and top_share < 0.01:
            return "counts", f"the values look like counts, {span}"
    return (
        "unclear",
        f"the values ({raw.columns.get('value', 'the value column')}, {span}) are not plainly ratings or counts",
    )
