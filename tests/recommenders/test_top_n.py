from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from camels.data.interactions import Interactions
from camels.protocol.fold import Fold
from camels.protocol.ranking_metrics import Lists
from camels.recommenders import top_n
from camels.recommenders.scorer import Scorer
from camels.recommenders.tie_order import TieOrder
from camels.recommenders.top_n import top_unseen


@dataclass(frozen=True)
class Table(Scorer):
    scores: np.ndarray

    def rows(self, users):
        return self.scores[users]


def rows_of(mask):
    users, items = (side.astype(np.int32) for side in np.nonzero(mask))
    return Interactions(users, items, np.ones(len(users), np.float32), *mask.shape)


def top(scores, seen, length, users=None, seed=0):
    users = np.arange(len(scores)) if users is None else users
    return top_unseen(Table(scores.shape[1], scores), rows_of(seen), users, length, seed)


KINDS = {
    "distinct": lambda rng, shape: rng.normal(size=shape),
    "close": lambda rng, shape: 1 + 1e-12 * rng.normal(size=shape),
    "counts": lambda rng, shape: rng.poisson(0.5, shape),
    "constant": lambda rng, shape: np.zeros(shape, np.float32),
    "sparse": lambda rng, shape: (rng.normal(size=shape) * (rng.random(shape) < 0.03)).astype(np.float32),
    "holes": lambda rng, shape: np.where(rng.random(shape) < 0.97, np.nan, rng.normal(size=shape)),
    "extremes": lambda rng, shape: rng.choice([np.inf, -np.inf, 0.0, -0.0], shape, p=[0.01, 0.97, 0.01, 0.01]),
    "infinite": lambda rng, shape: np.full(shape, np.inf),
}


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    kind=st.sampled_from(list(KINDS)),
    n_items=st.sampled_from([1, 2, 7, 60, 256, 257, 900]),
    length=st.sampled_from([0, 1, 10, 50, 300]),
    seen_share=st.sampled_from([0, 0.02, 0.5, 0.97, 1]),
    seed=st.integers(0, 1000),
)
def test_lists_equal_a_full_sort_of_the_unseen_items(kind, n_items, length, seen_share, seed):
    rng = np.random.default_rng(seed)
    scores = KINDS[kind](rng, (6, n_items))
    seen = rng.random(scores.shape) < seen_share
    items, listed_scores = top(scores, seen, length, seed=seed)

    places = TieOrder.draw(n_items, np.arange(6), seed).places_of(np.arange(n_items))
    usable = np.where(scores > -np.inf, scores, np.nan)
    for user in range(6):
        order = np.lexsort((places[user], -usable[user]))
        expected = order[~seen[user, order]][:length]
        padding = length - len(expected)
        assert items[user].tolist() == [*expected, *[-1] * padding]
        np.testing.assert_array_equal(listed_scores[user], [*usable[user, expected], *[np.nan] * padding])


def test_training_items_are_never_recommended_even_when_they_score_best():
    seen = np.random.default_rng(0).random((50, 400)) < 0.2
    items, _ = top(seen.astype(float), seen, 50)
    assert items.dtype == np.int32
    assert items.min() >= 0
    assert not np.take_along_axis(seen, items, axis=1).any()


@pytest.mark.parametrize("kind", ["counts", "sparse", "constant"])
def test_a_list_depends_on_neither_other_users_nor_blocks_nor_length(kind, monkeypatch):
    rng = np.random.default_rng(1)
    scores, seen = KINDS[kind](rng, (70, 600)), rng.random((70, 600)) < 0.05
    everyone, _ = top(scores, seen, 50)
    monkeypatch.setattr(top_n, "BLOCK_USERS", (3, 3))
    some = np.array([41, 3, 3, 17, 0])
    np.testing.assert_array_equal(top(scores, seen, 10, some)[0], everyone[some, :10])
    assert top(scores, seen, 10, some[:0])[0].shape == (0, 10)


@pytest.mark.parametrize("liked", [slice(0, 20), slice(-20, None)])
def test_a_constant_scorer_does_no_better_than_random(liked):
    seen, test = np.zeros((2, 3000, 400), bool)
    test[:, liked] = True
    items, _ = top(np.ones(seen.shape), seen, 10)
    lists = Lists(Fold(rows_of(seen), rows_of(test), (1, 1)), np.arange(3000), items)
    assert lists.precision(10) == pytest.approx(20 / 400, abs=0.005)
    assert lists.coverage(10) == 1
    assert lists.gini(10) < 0.1


def test_two_tied_items_come_first_equally_often():
    scores = np.zeros((6000, 300))
    scores[:, [4, 200]] = 1
    items, _ = top(scores, np.zeros(scores.shape, bool), 1)
    assert np.bincount(items[:, 0])[[4, 200]] == pytest.approx(3000, rel=0.05)


def test_the_seed_changes_how_ties_fall():
    scores, seen = np.zeros((5, 300)), np.zeros((5, 300), bool)
    assert (top(scores, seen, 10, seed=1)[0] != top(scores, seen, 10, seed=2)[0]).mean() > 0.9
