"""Every row of the data under one numbering, for the parts of a model to share."""

from dataclasses import dataclass

import numpy as np

from camels.data.arrays import order_by
from camels.data.feedback import feedback_of
from camels.data.interactions import Interactions, positions
from camels.data.prepare import Prepared
from camels.data.raw import RawRows
from camels.errors import InputError
from camels.models.labels import Labels
from camels.protocol.dataset import Dataset, from_rows


@dataclass(frozen=True)
class AllRows:
    """`seen` has what must never be listed: for ratings, every rated item, liked or not."""

    seen: Prepared
    users: Labels
    items: Labels

    @classmethod
    def of(cls, raw: RawRows, dataset: Dataset) -> "AllRows":
        thresholded = dataset.protocol.min_rating is not None
        if dataset.task.base == "ranking" and (thresholded or feedback_of(raw)[0] == "ratings"):
            dataset = _rated(raw) or dataset
        seen = dataset.ordered  # so that the model depends neither on the order of rows nor on the ids
        sides = (raw.user_labels, seen.user_ids), (raw.item_labels, seen.item_ids)
        users, items = (Labels(Labels(labels.to_pylist()).at(places)) for labels, places in sides)
        return cls(seen, users, items)

    def mask_of(self, dataset: Dataset) -> np.ndarray:
        """Which of the seen rows are in `dataset`, another preparation of the same data."""
        part, seen = dataset.prepared, self.seen.data
        users = positions(self.seen.user_ids, len(dataset.user_labels))[part.user_ids][part.data.users]
        items = positions(self.seen.item_ids, len(dataset.item_labels))[part.item_ids][part.data.items]
        order, stride = order_by(users, items), np.int64(seen.n_items)
        mask = np.zeros(len(seen), bool)
        mask[np.searchsorted(seen.users * stride + seen.items, users[order] * stride + items[order])] = True
        return mask


def _rated(raw: RawRows) -> Dataset | None:
    try:
        return from_rows(raw, {"task": "rating"}, pruned=False)
    except InputError:  # all ratings are equal once repeats are merged, so none was left out as disliked
        return None


def training_rows(seen: Interactions, liked: np.ndarray | None) -> Interactions:
    """The ratings, or the `liked` rows as ones, with a last user and item that stand for all unknown ones."""
    rows = seen if liked is None else seen.take(liked)
    values = rows.values if liked is None else np.ones(len(rows), np.float32)
    return Interactions(rows.users, rows.items, values, seen.n_users + 1, seen.n_items + 1)
