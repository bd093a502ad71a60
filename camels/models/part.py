"""One fitted algorithm of a model: the one that estimates ratings, or the one that ranks."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from camels.data.interactions import Interactions
from camels.models.rows import training_rows
from camels.recommenders.fitting import LIBRARY_SCALE, Fitted, Frame
from camels.recommenders.scorer import Scorer
from camels.recommenders.top_n import top_unseen

NUDGE = 1e-6  # settles equal estimates, as of algorithms that give whole stars, by the items' biases


def frame_of(seen: Interactions, liked: np.ndarray | None) -> Frame:
    train = training_rows(seen, liked)
    return Frame(train, "rating" if liked is None else "ranking", train.scale)


@dataclass(frozen=True)
class Part:
    algorithm: str
    params: dict[str, Any]
    liked: np.ndarray | None  # for a ranker, which of the model's rows it learned from
    fitted: Fitted

    def knows(self, users: np.ndarray) -> np.ndarray:
        return self.fitted.frame.user_places[users] >= 0

    def top(self, seen: Interactions, users: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
        """Items outside `seen`, best first and padded with -1, and their scores."""
        with_stranger = Interactions(seen.users, seen.items, seen.values, seen.n_users + 1, seen.n_items)
        items, scores = top_unseen(_Everything(seen.n_items, self.fitted), with_stranger, users, length, 0)
        if self.liked is not None:  # an item that nobody liked comes last, with no more than the score before it
            return items, np.where(np.isnan(scores), np.fmin(np.fmin.accumulate(scores, axis=1), 0), scores)
        row, rank = np.nonzero(items >= 0)
        scores[row, rank] = self.fitted.estimate(users[row], items[row, rank])[0]
        order = np.argsort(-scores, axis=1, kind="stable")
        return np.take_along_axis(items, order, 1), np.take_along_axis(scores, order, 1)


@dataclass(frozen=True)
class _Everything(Scorer):
    """Scores for every user and item of the model, also those that the library never saw."""

    fitted: Fitted

    def rows(self, users: np.ndarray) -> np.ndarray:
        frame = self.fitted.frame
        places = frame.user_places[users]
        known = places >= 0
        if known.all() and len(frame.library_items) == self.n_items:
            scores = self.fitted.scorer.rows(places).astype(float)
        else:
            scores = np.full((len(users), self.n_items), np.nan)
            if known.any():
                scores[np.ix_(known, frame.library_items)] = self.fitted.scorer.rows(places[known])
        item_biases = frame.fallback.item_biases[:-1]
        if frame.base == "ranking":
            scores[~known] = item_biases
            return scores
        if (unscored := np.isnan(scores)).any():
            scores[unscored] = np.interp(frame.fallback.rows(users)[:, :-1][unscored], frame.scale, LIBRARY_SCALE)
        scores += NUDGE * item_biases / np.ptp(frame.scale)
        return scores
