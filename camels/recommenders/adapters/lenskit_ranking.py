"""Ranking algorithms that LensKit fits."""

import math
import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from lenskit.als import ImplicitMFScorer
from lenskit.basic.random import RandomSelector
from lenskit.diagnostics import DataWarning
from lenskit.flexmf import FlexMFImplicitScorer

from camels.recommenders.adapters.lenskit_data import dataset, options
from camels.recommenders.adapters.rank import usable_rank
from camels.recommenders.algorithm import Fit, Training
from camels.recommenders.scorer import Factors


def random(training: Training) -> Fit:
    """Every item scores the same, and top-N selection puts ties in a seeded random order for each user."""
    user_biases, item_biases = (np.zeros(size, np.float32) for size in (training.data.n_users, training.data.n_items))
    return Fit(Factors.biases(0, user_biases, item_biases), RandomSelector(rng=(training.seed, "user")))


def implicit_mf(training: Training, embedding_size: int, **settings: Any) -> Fit:
    rank = usable_rank(training.data, embedding_size)
    model = ImplicitMFScorer(embedding_size=rank, user_embeddings="prefer", **settings)
    model.train(dataset(training), options(training))
    return Fit(Factors.unbiased(model.user_embeddings, model.item_embeddings), model)


def bpr(training: Training, batches: int, **settings: Any) -> Fit:
    """An epoch has the same number of `batches` at any size, so that one learning rate and penalty suit all data."""
    batch_size = math.ceil(len(training.data) / batches)
    model = FlexMFImplicitScorer(preset="bpr", batch_size=batch_size, **settings)
    uncompiled = replace(options(training), environment={"LK_TORCH_COMPILE": "0"})  # compiling outlasts the fit
    with warnings.catch_warnings(action="ignore", category=DataWarning):  # users who have nearly every item
        model.train(dataset(training), uncompiled)
    layers = model.model.u_embed, model.model.i_embed
    return Fit(Factors.unbiased(*(layer.weight.detach().numpy() for layer in layers)), model)
