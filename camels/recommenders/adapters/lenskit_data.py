"""Training rows and options in the form that LensKit takes."""

import numpy as np
import pyarrow as pa
from lenskit.data import Dataset, DatasetBuilder
from lenskit.training import TrainingOptions

from camels.data.interactions import Interactions
from camels.recommenders.algorithm import Training


def dataset(training: Training) -> Dataset:
    """LensKit's ids and its own numbers both equal our positions."""
    return training.shared("lenskit dataset", lambda: _build(training.data))


def options(training: Training) -> TrainingOptions:
    return TrainingOptions(rng=training.seed, device="cpu")


def _build(data: Interactions) -> Dataset:
    builder = DatasetBuilder()
    builder.add_entities("user", np.arange(data.n_users, dtype=np.int32))
    builder.add_entities("item", np.arange(data.n_items, dtype=np.int32))
    rows = pa.table({"user_id": data.users, "item_id": data.items, "rating": data.values})
    builder.add_interactions("rating", rows, entities=["user", "item"], allow_repeats=False, default=True)
    return builder.build()
