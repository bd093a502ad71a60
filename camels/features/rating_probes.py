"""How tiny rating models compare, which foretells how the real algorithms will."""

import numpy as np

from camels.data.colours import Colours
from camels.data.interactions import Interactions
from camels.features import rating_models as models
from camels.features.sample import probe_folds, sample_users
from camels.protocol.fold import Fold

MOST_ROWS = 80_000
DAMPINGS = (0.5, 3, 12)
RANK = 4


def rating_probes(data: Interactions, colours: Colours) -> dict[str, float]:
    """Errors as logarithms of their ratio to the error of tuned biases, whose own error is in rating units.

    Probes that build on the factor model are measured against that.
    """
    sample = sample_users(data, colours, MOST_ROWS)
    folds = list(probe_folds(sample, MOST_ROWS // len(sample)))
    centre = sample.values.mean(dtype=float)
    spread = sample.values.std(dtype=float) or 1.0
    levels = (np.unique(sample.values).astype(float) - centre) / spread
    guesses, facts = zip(*(_guess(fold, centre, spread, levels) for fold in folds), strict=True)
    truth = (np.concatenate([fold.test.values for fold in folds]).astype(float) - centre) / spread
    errors = {
        name: np.concatenate([fold[name] for fold in guesses]).clip(levels[0], levels[-1]) - truth
        for name in guesses[0]
    }
    features = {name: float(np.mean([fold[name] for fold in facts])) for name in facts[0]}
    for metric, power in (("rmse", 2), ("mae", 1)):
        scores = {name: np.mean(np.abs(error) ** power) ** (1 / power) + 1e-3 for name, error in errors.items()}
        reference = scores.pop("biases")
        features[f"probe_{metric}"] = reference * spread
        for name, score in scores.items():
            on_factors = name.startswith("with_") or name == "snapped"
            features[f"probe_{metric}_{name}"] = np.log(score / (scores["factors"] if on_factors else reference))
    return features | {"probe_sample_share": len(sample) / len(data)}


def _guess(
    fold: Fold, centre: float, spread: float, levels: np.ndarray
) -> tuple[dict[str, np.ndarray], dict[str, float]]:
    train, test = fold.train, fold.test
    users = models.Side(train.users.astype(np.intp), test.users.astype(np.intp), train.user_counts)
    items = models.Side(train.items.astype(np.intp), test.items.astype(np.intp), train.item_counts)
    ratings = (train.values.astype(float) - centre) / spread
    guesses = {
        "mean": np.zeros(len(test)),
        "median": np.full(len(test), np.sort(ratings)[len(ratings) // 2]),
        "user_mean": users.mean(ratings, 1e-9)[users.test],
        "item_mean": items.mean(ratings, 1e-9)[items.test],
    }
    for damping in DAMPINGS:
        user_biases = np.zeros(train.n_users)
        for _ in range(2):
            item_biases = items.mean(ratings - user_biases[users.train], damping)
            user_biases = users.mean(ratings - item_biases[items.train], damping)
        guesses[f"damping_{damping:g}"] = user_biases[users.test] + item_biases[items.test]
    user_biases, item_biases, facts = models.tuned_biases(users, items, ratings, user_biases)
    guess = guesses["biases"] = user_biases[users.test] + item_biases[items.test]
    residuals = ratings - user_biases[users.train] - item_biases[items.train]
    span, dampings = (
        max(levels[-1] - levels[0], 1e-9),
        [facts["probe_noise"] / facts[f"probe_{side}_variance"] for side in ("item", "user")],
    )
    guesses["bounded"] = levels[0] + span * models.bounded_biases(users, items, (ratings - levels[0]) / span, dampings)
    missed, rest, factors = (test.values.astype(float) - centre) / spread - guess, residuals.copy(), []
    for rank in range(RANK):
        user_factor, item_factor = models.factor(users, items, rest, rank)
        rest -= user_factor[users.train] * item_factor[items.train]
        factors.append(user_factor[users.test] * item_factor[items.test])
    item_knn, user_knn = models.neighbours(users, items, residuals), models.neighbours(items, users, residuals)
    guesses |= {"rank_1": guess + factors[0], "item_knn": guess + item_knn, "user_knn": guess + user_knn}
    guesses["factors"] = guess + _explained(missed, factors)
    additions = {
        "company": models.company_traits(users, items, user_biases, item_biases),
        "audience": models.audience_traits(users, items, residuals),
        "item_knn": [item_knn],
        "user_knn": [user_knn],
    }
    guesses |= {f"with_{name}": guess + _explained(missed, factors + traits) for name, traits in additions.items()}
    guess = guesses["factors"]
    guesses["snapped"] = levels[np.searchsorted((levels[1:] + levels[:-1]) / 2, guess)]
    guesses["user_median"] = models.medians(users, ratings, levels)[users.test]
    facts["probe_cold_share"] = float(np.mean(items.counts[items.test] == 0))
    return guesses, facts


def _explained(missed: np.ndarray, traits: list[np.ndarray]) -> np.ndarray:
    """The part of each test row's error that a regression fitted on the other test rows explains."""
    design = np.array(traits)
    solved = np.linalg.solve(design @ design.T + np.eye(len(design)), design)
    leverage = (solved * design).sum(axis=0)
    return (solved @ missed @ design - leverage * missed) / (1 - leverage)
