"""Tiny rating models in NumPy alone, on standardised ratings."""

from dataclasses import dataclass

import numpy as np

from camels.data.arrays import mix

MOST_PAIRS = 400_000


@dataclass(frozen=True)
class Side:
    """The users or the items of a fold."""

    train: np.ndarray
    test: np.ndarray
    counts: np.ndarray

    def sum(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.train, values, len(self.counts))

    def mean(self, values: np.ndarray, damping: float) -> np.ndarray:
        return self.sum(values) / (self.counts + damping)

    def standardised(self, trait: np.ndarray) -> np.ndarray:
        return trait / (np.sqrt(self.counts @ trait**2 / len(self.train)) + 1e-12)


def tuned_biases(
    users: Side, items: Side, ratings: np.ndarray, user_biases: np.ndarray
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


def company_traits(users: Side, items: Side, user_biases: np.ndarray, item_biases: np.ndarray) -> list[np.ndarray]:
    """For each test row, what the company that its user and item keep says of their biases."""
    columns = []
    for side, other, own_biases, other_biases in (
        (users, items, user_biases, item_biases),
        (items, users, item_biases, user_biases),
    ):
        popularity = np.log1p(other.counts)
        peers = (other.sum(own_biases[side.train])[other.train] - own_biases[side.train]) / other.counts[other.train]
        traits = [side.mean(trait, 1) for trait in (other_biases[other.train], popularity[other.train], peers)]
        doubt = 3 / (side.counts + 3)
        columns += [(trait * doubt)[side.test] for trait in (*traits, np.log1p(side.counts), 1)]
    return columns


def audience_traits(users: Side, items: Side, residuals: np.ndarray) -> list[np.ndarray]:
    """For each test row, what the main directions of who-rated-what say of its residual."""
    found = [np.ones(len(items.counts))]
    columns = [np.zeros(len(users.test)) for _ in range(3)]
    for seed in range(3):
        item_trait = _noise(len(items.counts), seed)
        for _ in range(4):
            user_trait = users.mean(item_trait[items.train], 2)
            item_trait = items.mean(user_trait[users.train], 2)
            for earlier in found:
                item_trait -= earlier * (items.counts @ (earlier * item_trait)) / len(residuals)
            item_trait = items.standardised(item_trait)
        found.append(item_trait)
        user_trait = users.standardised(users.mean(item_trait[items.train], 2))
        columns[0] += items.mean(residuals * user_trait[users.train], 40)[items.test] * user_trait[users.test]
        columns[1] += users.mean(residuals * item_trait[items.train], 40)[users.test] * item_trait[items.test]
        columns[2] += user_trait[users.test] * item_trait[items.test]
    return columns


def bounded_biases(users: Side, items: Side, shares: np.ndarray, dampings: list[float]) -> np.ndarray:
    """Biases under a logistic link, for ratings as shares of their range: the gain of an ordinal model."""
    mean = shares.mean().clip(0.01, 0.99)
    offset, penalties = np.log(mean / (1 - mean)), [damping * mean * (1 - mean) for damping in dampings]
    sides, biases = (items, users), [np.zeros(len(items.counts)), np.zeros(len(users.counts))]
    logits = np.full(len(shares), offset)
    for side, own, penalty in [*zip(sides, biases, penalties, strict=True)] * 3:
        fitted = 1 / (1 + np.exp(-logits))
        step = ((side.sum(shares - fitted) - penalty * own) / (side.sum(fitted * (1 - fitted)) + penalty)).clip(-2, 2)
        own += step
        logits += step[side.train]
    return 1 / (1 + np.exp(-offset - biases[0][items.test] - biases[1][users.test]))


def neighbours(groups: Side, members: Side, residuals: np.ndarray) -> np.ndarray:
    """kNN between `members` on correlated residuals, through the small `groups` only, whose pairs are few."""
    ascending = np.sort(groups.counts)
    affordable = ascending[np.cumsum(ascending**2) <= MOST_PAIRS]
    sizes = np.where(groups.counts <= affordable.max(initial=0), groups.counts, 0)
    sizes[np.cumsum(sizes**2) > 2 * MOST_PAIRS] = 0
    order = np.argsort(groups.train, kind="stable")
    starts, member, residual = np.cumsum(groups.counts) - groups.counts, members.train[order], residuals[order]

    def with_their_group(owners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        asker = np.repeat(np.arange(len(owners)), sizes[owners])
        return asker, np.arange(len(asker)) + (starts[owners] - np.cumsum(sizes[owners]) + sizes[owners])[asker]

    def key(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.minimum(first, second) * len(members.counts) + np.maximum(first, second)

    left, right = with_their_group(groups.train[order])
    left, right = left[left < right], right[left < right]
    keys, pair, together = np.unique(key(member[left], member[right]), return_inverse=True, return_counts=True)
    spread = np.bincount(pair, residual[left] ** 2 + residual[right] ** 2) / 2 + 1e-9
    similarity = np.bincount(pair, residual[left] * residual[right]) / spread * (together - 1) / (together + 99)
    keys, similarity = np.append(keys[similarity > 0], 2**62), np.append(similarity[similarity > 0], 0)
    asker, known = with_their_group(groups.test)
    wanted = key(members.test[asker], member[known])
    places = np.searchsorted(keys, wanted)
    weights = similarity[places] * (keys[places] == wanted)
    rows = len(groups.test)
    return np.bincount(asker, weights * residual[known], rows) / (np.bincount(asker, weights, rows) + 1e-9)


def _noise(size: int, seed: int) -> np.ndarray:
    return mix(np.arange(size), seed) / 2.0**64 - 0.5


def factor(users: Side, items: Side, residuals: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """One factor by variational Bayes, which shrinks it to nothing where the residuals are noise."""
    noise = residuals @ residuals / len(residuals) + 1e-6
    item_factor = _noise(len(items.counts), seed)
    for _ in range(2):  # power steps find a direction, since from a random start the factor would just die out
        user_factor = users.mean(residuals * item_factor[items.train], 15)
        item_factor = items.standardised(items.mean(residuals * user_factor[users.train], 15))
    latest, squares = item_factor * 0.5, item_factor**2 * 0.25
    found = []
    for side, other in ((users, items), (items, users)) * 3:
        precision = side.sum(squares[other.train]) / noise + 4 / noise**0.5
        latest = side.sum(residuals * latest[other.train]) / noise / precision
        squares = latest**2 + 1 / precision
        found.append(latest)
    return found[-2], found[-1]


def medians(side: Side, ratings: np.ndarray, levels: np.ndarray) -> np.ndarray:
    ascending = np.sort(side.train * len(levels) + np.searchsorted(levels, ratings))
    middles = (np.cumsum(side.counts) - (side.counts + 1) // 2).clip(0, len(ascending) - 1)
    return np.where(side.counts > 0, levels[ascending[middles] % len(levels)], 0)
