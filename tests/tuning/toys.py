"""Algorithms that fit at once, and whose best settings are known."""

import numpy as np

from camels import Algorithm, Factors, Fit, Range


def _biases(training, user_share=0.0, item_share=0.0, shift=0.0, jitter=0.0, draw=0):
    data = training.data
    residuals = data.values - data.values.mean()
    users = user_share * np.bincount(data.users, residuals) / (data.user_counts + 2)
    items = item_share * np.bincount(data.items, residuals) / (data.item_counts + 2)
    items += jitter * np.random.default_rng(draw).normal(size=data.n_items)
    return Fit(Factors.biases(data.values.mean() + shift, users, items))


def toy(name, space=None, fit=_biases, **settings):
    return Algorithm(f"toy.{name}", ("rating",), fit, settings, space or {})


SHARES = toy("Shares", {"user_share": Range(0.0, 3.0), "item_share": Range(0.0, 3.0)}, user_share=0.1, item_share=0.1)
USERS, ITEMS = toy("Users", user_share=1.0), toy("Items", item_share=1.0)
