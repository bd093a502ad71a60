"""Meta-learners: each turns examples into a function from features to every algorithm's score."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pkgutil import resolve_name
from typing import Any

import numpy as np

from camels.errors import InputError
from camels.features.measures import PAPER_MEASURES
from camels.registry import Registry
from camels.selection.examples import Examples, Features
from camels.selection.inputs import Inputs
from camels.selection.kernel import KernelRegressor
from camels.selection.regret import best_of
from camels.selection.targets import Targets

Predict = Callable[[Features], np.ndarray]  # data set x algorithm


@dataclass(frozen=True)
class Learner:
    name: str
    fit: Callable[[Examples], Predict]


@dataclass(frozen=True)
class Relative:
    """A regressor from scaled features to regrets."""

    inputs: Inputs
    targets: Targets
    regressor: Any

    def __call__(self, features: Features) -> np.ndarray:
        return self.targets.decode(self.regressor.predict(self.inputs(features)), features)


def _reliability(features: Features) -> np.ndarray:
    """Scores that rest on few hits or few ratings are mostly noise."""
    evidence = features["rows"] / 30
    if "probe_hits" in features:
        evidence = np.where(np.isnan(features["probe_hits"]), evidence, features["probe_hits"])
    return evidence / (evidence + 100)


def _fit_relative(fit: Callable[[np.ndarray, np.ndarray, np.ndarray], Any], examples: Examples) -> Relative:
    weights = examples.weights * (~np.isnan(examples.scores)).mean(axis=1)  # a partial record says less
    weights = weights * _reliability(examples.features)
    inputs, targets = Inputs.fit(examples.features, weights), Targets.fit(examples)
    return Relative(inputs, targets, fit(inputs(examples.features), targets.encode(examples), weights))


def _fit_estimator(estimator: Any, inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> Any:
    from sklearn.base import clone
    from sklearn.multioutput import MultiOutputRegressor
    from sklearn.utils import get_tags
    from sklearn.utils.validation import has_fit_parameter

    weighing = {"sample_weight": weights / weights.mean()} if has_fit_parameter(estimator, "sample_weight") else {}
    fresh = clone(estimator)
    if fresh.get_params().get("random_state", 0) is None:
        fresh.set_params(random_state=0)
    whole = fresh if get_tags(fresh).target_tags.multi_output else MultiOutputRegressor(fresh)
    try:
        return whole.fit(inputs, targets, **weighing)
    except ValueError as error:
        raise InputError(f"the learner {type(estimator).__name__} could not be fitted: {error}") from None


def _fit_knn(inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> Any:
    from sklearn.neighbors import KNeighborsRegressor

    return KNeighborsRegressor(min(5, len(inputs)), weights="distance").fit(inputs, targets)


def _fit_linear(inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> Any:
    from sklearn.linear_model import Ridge

    return Ridge(0.2 * inputs.shape[1]).fit(inputs, targets, weights)


class _Boosted:
    """Gradient boosting of trees that each predict all algorithms at once."""

    RATE = 0.1

    def __init__(self, inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> None:
        from sklearn.tree import DecisionTreeRegressor

        self.start, self.trees = np.average(targets, axis=0, weights=weights), []
        residuals = targets - self.start
        for seed in range(50):
            tree = DecisionTreeRegressor(max_depth=3, max_features=0.3, min_samples_leaf=3, random_state=seed)
            residuals -= self.RATE * tree.fit(inputs, residuals, weights).predict(inputs)
            self.trees.append(tree)

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        return self.start + self.RATE * sum(tree.predict(inputs) for tree in self.trees)


def paper_forest(seed: int = 0) -> Learner:
    """scikit-learn's default forest from the paper's measures to raw scores."""
    return Learner("paper_forest", partial(_fit_paper_forest, seed))


def _fit_paper_forest(seed: int, examples: Examples) -> Predict:
    from sklearn.ensemble import RandomForestRegressor

    examples = examples.without_samples()
    names = [name for name in PAPER_MEASURES if name in examples.features]
    worst = best_of(examples.scores, not examples.higher_is_better)
    scores = np.where(np.isnan(examples.scores), worst, examples.scores)
    forest = RandomForestRegressor(random_state=seed)
    forest.fit(
        np.column_stack([examples.features[name] for name in names]), scores[:, 0] if scores.shape[1] == 1 else scores
    )
    return lambda features: forest.predict(np.column_stack([features[name] for name in names])).reshape(
        -1, scores.shape[1]
    )


OURS = Learner("camels", partial(_fit_relative, KernelRegressor.fit))
LEARNERS: Registry[Learner] = Registry(
    "learner",
    lambda: [
        OURS,
        paper_forest(),
        Learner("knn", partial(_fit_relative, _fit_knn)),
        Learner("linear", partial(_fit_relative, _fit_linear)),
        Learner("boosted", partial(_fit_relative, _Boosted)),
    ],
)


def learner_for(choice: Any) -> Learner:
    """A learner, its name, a scikit-learn regressor, or the import path of one."""
    if choice is None or isinstance(choice, Learner):
        return choice or OURS
    if isinstance(choice, str):
        if "." not in choice and ":" not in choice:
            return LEARNERS[choice.replace("-", "_")]
        try:
            choice = resolve_name(choice)
        except (ImportError, AttributeError, ValueError) as error:
            raise InputError(f"cannot import the learner {choice}: {error}") from None
    from sklearn.base import BaseEstimator, is_regressor

    try:
        estimator = choice() if isinstance(choice, type) and issubclass(choice, BaseEstimator) else choice
    except TypeError as error:
        raise InputError(f"the learner needs settings, so pass an instance of it: {error}") from None
    if not (isinstance(estimator, BaseEstimator) and is_regressor(estimator)):
        raise InputError(f"the learner {choice!r} is not a scikit-learn regressor")
    return Learner(type(estimator).__name__, partial(_fit_relative, partial(_fit_estimator, estimator)))
