"""Non-negative factorisation. irspack wraps the same model, but fits it twice and with a fixed seed."""

import warnings
from typing import Any

import numpy as np
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning

from camels.recommenders.adapters.rank import usable_rank
from camels.recommenders.algorithm import Fit, Training
from camels.recommenders.scorer import Factors


def nmf(training: Training, n_components: int, **settings: Any) -> Fit:
    model = NMF(usable_rank(training.data, n_components), random_state=training.seed, **settings)
    # `max_iter` is a budget, and a perfect fit reports the root of a rounding error below zero.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning), np.errstate(invalid="ignore"):
        user_factors = model.fit_transform(training.data.matrix())
    return Fit(Factors.unbiased(user_factors, model.components_.T.copy()), model)
