"""What CaMeLS adds around every library: ids, the rating scale, the fallback and clipping."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from camels.data.interactions import Interactions, positions
from camels.protocol.tasks import Base
from camels.recommenders.algorithm import Algorithm, Training
from camels.recommenders.scorer import Factors, Scorer
from camels.recommenders.top_n import top_unseen

LIBRARY_SCALE = 1.0, 5.0  # what the libraries' defaults assume
FALLBACK_DAMPING = 5


class DivergedError(ArithmeticError):
    """The fitted model holds NaN or infinity."""


@dataclass(frozen=True)
class Frame:
    """Training rows, both as the caller numbers them and as a library wants them."""

    train: Interactions
    base: Base
    scale: tuple[float, float]

    @cached_property
    def _compacted(self) -> tuple[Interactions, np.ndarray, np.ndarray]:
        return self.train.compact()

    @cached_property
    def library_rows(self) -> Interactions:
        data = self._compacted[0]
        values = data.values
        if self.base == "rating":
            values = np.interp(values, self.scale, LIBRARY_SCALE).astype(np.float32)
        return Interactions(data.users, data.items, values, data.n_users, data.n_items)

    @property
    def library_items(self) -> np.ndarray:
        return self._compacted[2]

    @cached_property
    def user_places(self) -> np.ndarray:
        return positions(self._compacted[1], self.train.n_users)

    @cached_property
    def item_places(self) -> np.ndarray:
        return positions(self.library_items, self.train.n_items)

    @cached_property
    def fallback(self) -> Factors:
        """The same for every algorithm: damped biases for ratings, popularity for ranking."""
        train = self.train
        if self.base == "ranking":
            return Factors.biases(0, np.zeros(train.n_users), train.item_counts / max(1, train.n_users))
        mean = train.values.mean(dtype=float)
        residuals = train.values.astype(float) - mean
        item_biases = np.bincount(train.items, residuals, train.n_items) / (train.item_counts + FALLBACK_DAMPING)
        residuals -= item_biases[train.items]
        user_biases = np.bincount(train.users, residuals, train.n_users) / (train.user_counts + FALLBACK_DAMPING)
        return Factors.biases(mean, user_biases, item_biases)


@dataclass(frozen=True)
class Fitted:
    """A scorer behind the protocol's `Predictor` interface, in the caller's numbering and scale."""

    frame: Frame
    scorer: Scorer
    library_model: Any = None

    def estimate(self, users: np.ndarray, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        frame = self.frame
        user_places, item_places = frame.user_places[users], frame.item_places[items]
        known = (user_places >= 0) & (item_places >= 0)
        scores = np.full(len(users), np.nan)
        if known.any():
            scores[known] = self._to_scale(self.scorer.pairs(user_places[known], item_places[known]))
        fell_back = np.isnan(scores)
        scores[fell_back] = frame.fallback.pairs(users[fell_back], items[fell_back])
        return (scores.clip(*frame.scale) if frame.base == "rating" else scores), fell_back

    def top(self, users: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
        """Items without training rows are never listed; users without any get the fallback's list."""
        frame = self.frame
        items, scores = np.full((len(users), length), -1, np.int32), np.full((len(users), length), np.nan)
        known = frame.user_places[users] >= 0
        if known.any():
            places, found = top_unseen(self.scorer, frame.library_rows, frame.user_places[users[known]], length, 0)
            items[known] = np.where(places >= 0, frame.library_items[places], -1)
            scores[known] = self._to_scale(found)
        if not known.all():
            biases = frame.fallback.item_biases
            best = frame.library_items[np.argsort(-biases[frame.library_items], kind="stable")[:length]]
            items[~known, : len(best)], scores[~known, : len(best)] = best, frame.fallback.offset + biases[best]
        return items, scores.clip(*frame.scale) if frame.base == "rating" else scores

    def _to_scale(self, scores: np.ndarray) -> np.ndarray:
        if self.frame.base == "ranking":
            return scores
        (low, high), (bottom, top) = self.frame.scale, LIBRARY_SCALE
        return low + (scores.astype(float) - bottom) * ((high - low) / (top - bottom))


def fit(algorithm: Algorithm, train: Interactions, base: Base, seed: int = 0) -> Fitted:
    frame = Frame(train, base, train.scale)
    return fit_frame(algorithm, frame, Training(frame.library_rows, seed))


def fit_frame(algorithm: Algorithm, frame: Frame, training: Training) -> Fitted:
    """For callers that fit several algorithms on the same rows and share work through `training`."""
    scorer, library_model = algorithm.load()(training, **algorithm.settings)
    # Checked here, since later NaN would pass for "cannot be scored" and infinity be clipped to the top rating.
    if not is_finite(scorer):
        raise DivergedError("the model diverged: its parameters are not finite")
    return Fitted(frame, scorer, library_model)


def is_finite(value: Any) -> bool:
    if isinstance(value, Scorer):
        return all(is_finite(getattr(value, field.name)) for field in fields(value))
    if isinstance(value, tuple):
        return all(map(is_finite, value))
    if sparse.issparse(value):
        value = value.data
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        return bool(np.isfinite(value.min(initial=0)) and np.isfinite(value.max(initial=0)))
    return not isinstance(value, float | np.floating) or bool(np.isfinite(value))
