"""Several algorithms as one, with weights that depend on how much is known of the user and the item."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from camels.data.interactions import Interactions
from camels.protocol.ranking_metrics import CUTOFFS
from camels.protocol.tasks import Base
from camels.recommenders.algorithm import Algorithm, Fit, Training
from camels.recommenders.fitting import LIBRARY_SCALE, Frame, fit_frame
from camels.recommenders.scorer import Factors, Scorer

BLEND = "camels.Blend"
CORNERS = 4  # a member has a weight for each of (new, known) user by (new, known) item
DEPTH = max(CUTOFFS)  # of the lists that rankers vote with


def familiarity(train: Interactions) -> tuple[np.ndarray, np.ndarray]:
    """For each user and each item, from 0 (no rows) towards 1. The owner of a typical row has a half."""
    sides = (train.user_counts, train.users), (train.item_counts, train.items)
    users, items = (counts / (counts + np.median(counts[owners])) for counts, owners in sides)
    return users, items


def corner_shares(users: np.ndarray, items: np.ndarray) -> list[np.ndarray]:
    """How near each pair of familiarities is to each corner. The shares add up to 1."""
    return [user * item for user in (1 - users, users) for item in (1 - items, items)]


def weight_at(corners: np.ndarray, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    """The mean of a member's weights by `corner_shares`."""
    new_user, known_user = (new + (known - new) * items for new, known in corners.reshape(2, 2))
    return new_user + (known_user - new_user) * users


def strengths(scores: np.ndarray, listed: np.ndarray) -> np.ndarray:
    """Rankers' scores on one scale: 0 at the end of each user's list, and 1 at its mean. NaN pads `listed`."""
    floor = np.fmin.reduce(listed, axis=1, keepdims=True)
    spread = np.nansum(listed - floor, axis=1, keepdims=True) / listed.shape[1]
    return (scores - floor) / np.where(spread > 0, spread, 1)


@dataclass(frozen=True)
class Blend(Scorer):
    members: tuple[Scorer, ...]
    weights: np.ndarray  # members by corners
    user_familiarity: np.ndarray
    item_familiarity: np.ndarray


@dataclass(frozen=True)
class RatingBlend(Blend):
    """The mean rating plus a weighted sum of how far each member departs from it."""

    fallback: Factors

    def pairs(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        estimates = [member.pairs(users, items) for member in self.members]
        known = self.user_familiarity[users], self.item_familiarity[items]
        return self._mix(estimates, self.fallback.pairs(users, items), *known)

    def rows(self, users: np.ndarray) -> np.ndarray:
        estimates = [member.rows(users) for member in self.members]
        return self._mix(
            estimates, self.fallback.rows(users), self.user_familiarity[users, None], self.item_familiarity
        )

    def _mix(self, estimates: list[np.ndarray], fallback: np.ndarray, *known: np.ndarray) -> np.ndarray:
        mean = self.fallback.offset
        total = np.full(fallback.shape, mean)
        for scores, corners in zip(estimates, self.weights, strict=True):
            departures = np.where(np.isnan(scores), fallback, scores).clip(*LIBRARY_SCALE) - mean
            total += weight_at(corners, *known) * departures
        return total


@dataclass(frozen=True)
class RankingBlend(Blend):
    """Each member votes for its best unseen items. Items without a vote follow in the first member's order."""

    interactions: csr_matrix

    def rows(self, users: np.ndarray) -> np.ndarray:
        seen = self.interactions[users].nonzero()
        votes, rest = np.zeros((len(users), self.n_items)), None
        for member, corners in zip(self.members, self.weights, strict=True):
            scores = member.rows(users).astype(float)
            costs = -scores
            costs[seen] = np.nan  # which partitions last
            depth = min(DEPTH, self.n_items)
            listed = np.full((len(users), DEPTH), np.nan)
            listed[:, :depth] = -np.partition(costs, depth - 1, axis=1)[:, :depth]
            strength = strengths(scores, listed)
            votes += weight_at(corners, self.user_familiarity[users, None], self.item_familiarity) * np.fmax(
                strength, 0
            )
            rest = np.minimum(strength, 0) if rest is None else rest
        return np.where(votes > 0, votes, rest)  # type: ignore[arg-type]


def blend_of(members: Sequence[Algorithm], weights: np.ndarray, base: Base) -> Algorithm:
    """Its library model is the list of its members' own."""

    def fit(training: Training, **_: Any) -> Fit:
        data = training.data
        frame = Frame(data, base, LIBRARY_SCALE)
        fits = [fit_frame(member, frame, training) for member in members]
        common = data.n_items, tuple(fitted.scorer for fitted in fits), weights, *familiarity(data)
        scorer = RatingBlend(*common, frame.fallback) if base == "rating" else RankingBlend(*common, data.matrix())
        return Fit(scorer, [fitted.library_model for fitted in fits])

    listed = [
        {"algorithm": member.name, "params": dict(member.settings), "weights": corners.tolist()}
        for member, corners in zip(members, weights, strict=True)
    ]
    return Algorithm(
        BLEND,
        (base,),
        fit,
        settings={"members": listed},
        memory=lambda shape, _: sum(member.memory(shape, member.settings) for member in members),
        seconds=lambda shape, _: sum(member.seconds(shape, member.settings) for member in members),
    )
