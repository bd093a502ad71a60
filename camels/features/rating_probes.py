"""Tiny rating models in NumPy. How they compare foretells how the real algorithms will."""

from dataclasses import dataclass

import numpy as np

from camels.data.arrays import mix
from camels.data.colours import Colours
from camels.data.interactions import Interactions
from camels.features.sample import probe_folds, sample_users
from camels.protocol.fold import Fold

MOST_ROWS = 80_000
DAMPINGS = (0.5, 3, 12)
RANKS = (1, 2, 5)


@dataclass(frozen=True)
class _Side:
    """The users or the items of a fold."""

    train: np.ndarray
    test: np.ndarray
    counts: np.ndarray

    def sum(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.train, values, len(self.counts))

    def mean(self, values: np.ndarray, damping: float) -> np.ndarray:
        return self.sum(values) / (self.counts + damping)


def rating_probes(data: Interactions, colours: Colours) -> dict[str, float]:
    """Errors as logarithms of their ratio to the error of tuned biases, whose own error is in rating units."""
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
        features |= {f"probe_{metric}_{name}": np.log(score / reference) for name, score in scores.items()}
    return features | {"probe_sample_share": len(sample) / len(data)}


def _guess(
    fold: Fold, centre: float, spread: float, levels: np.ndarray
) -> tuple[dict[str, np.ndarray], dict[str, float]]:
    train, test = fold.train, fold.test
    users = _Side(train.users.astype(np.intp), test.users, train.user_counts)
    items = _Side(train.items.astype(np.intp), test.items, train.item_counts)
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
    user_biases, item_biases, facts = _tuned_biases(users, items, ratings, user_biases)
    guess = guesses["biases"] = user_biases[users.test] + item_biases[items.test]
    residuals = ratings - user_biases[users.train] - item_biases[items.train]
    guesses["damped_user"] = guess + users.mean(residuals, 1e-9)[users.test]
    guesses["company"] = guess + _company(
        users, items, user_biases, item_biases, (test.values - centre) / spread - guess
    )
    for rank in range(1, RANKS[-1] + 1):
        user_factor, item_factor = _factor(users, items, residuals, rank)
        residuals -= user_factor[users.train] * item_factor[items.train]
        guess = guess + user_factor[users.test] * item_factor[items.test]
        if rank in RANKS:
            guesses[f"rank_{rank}"] = guess
    guesses["snapped"] = levels[np.searchsorted((levels[1:] + levels[:-1]) / 2, guess)]
    guesses["user_median"] = _medians(users, ratings, levels)[users.test]
    facts["probe_cold_share"] = float(np.mean(items.counts[items.test] == 0))
    return guesses, facts


def _tuned_biases(
    users: _Side, items: _Side, ratings: np.ndarray, user_biases: np.ndarray
) -> tuple[np.ndarray, np.ndarray, dict[str, float]]:
    """Biases whose damping is the ratio of noise to their own variance, both estimated from the data."""
    sides, biases, dampings, variances = (items, users), [np.zeros(0), user_biases], [5.0, 5.0], [0.1, 0.1]
    noise = 0.7
    for _ in range(5):
        freedom = 0.0
        for turn, side in enumerate(sides):
            rest = ratings - biases[1 - turn][sides[1 - turn].train]
            biases[turn] = side.mean(rest, dampings[turn])
            determined = (side.counts / (side.counts + dampings[turn])).sum()
            variances[turn] = (biases[turn] @ biases[turn] + 1e-3) / (determined + 1)
            dampings[turn] = min(200, noise / variances[turn])
            freedom += determined
        rest -= biases[1][users.train]
        noise = max(1e-3, rest @ rest / max(1, len(rest) - freedom))
    shares = {"probe_item_variance": variances[0], "probe_user_variance": variances[1], "probe_noise": noise}
    return biases[1], biases[0], shares


def _company(
    users: _Side, items: _Side, user_biases: np.ndarray, item_biases: np.ndarray, missed: np.ndarray
) -> np.ndarray:
    """What who-rated-what adds to the biases: the gain that implicit feedback offers."""
    columns = [np.ones(len(missed))]
    for side, other, own_biases, other_biases in (
        (users, items, user_biases, item_biases),
        (items, users, item_biases, user_biases),
    ):
        popularity = np.log1p(other.counts)
        peers = (other.sum(own_biases[side.train])[other.train] - own_biases[side.train]) / other.counts[other.train]
        traits = [side.mean(trait, 1) for trait in (other_biases[other.train], popularity[other.train], peers)]
        doubt = 3 / (side.counts + 3)
        columns += [(trait * doubt)[side.test] for trait in (*traits, np.log1p(side.counts), 1)]
    design = np.array(columns)
    return np.linalg.solve(design @ design.T + np.eye(len(design)), design @ missed) @ design


def _factor(users: _Side, items: _Side, residuals: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """One factor by variational Bayes, which shrinks it to nothing where the residuals are noise."""
    noise = residuals @ residuals / len(residuals) + 1e-6
    item_factor = (mix(np.arange(len(items.counts)), seed) / 2.0**64 - 0.5) * 3.5
    for _ in range(2):  # power steps find a direction, since from a random start the factor would just die out
        user_factor = users.mean(residuals * item_factor[items.train], 15)
        item_factor = items.mean(residuals * user_factor[users.train], 15)
        item_factor /= np.sqrt(items.counts @ item_factor**2 / len(residuals)) + 1e-12
    factor, squares = item_factor * 0.5, item_factor**2 * 0.25
    found = []
    for side, other in ((users, items), (items, users)) * 3:
        precision = side.sum(squares[other.train]) / noise + 4 / noise**0.5
        factor = side.sum(residuals * factor[other.train]) / noise / precision
        squares = factor**2 + 1 / precision
        found.append(factor)
    return found[-2], found[-1]


def _medians(side: _Side, ratings: np.ndarray, levels: np.ndarray) -> np.ndarray:
    ascending = np.sort(side.train * len(levels) + np.searchsorted(levels, ratings))
    middles = (np.cumsum(side.counts) - (side.counts + 1) // 2).clip(0, len(ascending) - 1)
    return np.where(side.counts > 0, levels[ascending[middles] % len(levels)], 0)
