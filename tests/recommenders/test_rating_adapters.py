"""Every rating scorer must say what its library says."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import surprise
from hypothesis import given
from hypothesis import strategies as st
from lenskit.data import ItemList, RecQuery
from scipy import sparse

from camels.data.interactions import Interactions, Shape
from camels.recommenders.adapters import myfm, surprise_similarity
from camels.recommenders.algorithm import NotApplicableError, Range, Training
from camels.recommenders.rating_entries import ENTRIES
from camels.recommenders.scorers import neighbours
from tests.synthetic import interactions, ratings

BY_NAME = {entry.name: entry for entry in ENTRIES}
WHOLE = interactions(ratings(users=90, items=50, per_user=12))
SPARSE = interactions(ratings(users=70, items=300, per_user=5))


def with_values(data, values):
    return replace(data, values=np.asarray(values, np.float32))


FRACTIONAL = with_values(SPARSE, 1 + np.random.default_rng(0).integers(0, 10, len(SPARSE)) * 4 / 9)


def fit(name, data, seed=0, **settings):
    entry = BY_NAME[name]
    fewer_samples = {"samples": 12} if entry.library == "myfm" else {}
    return entry.load()(Training(data, seed), **{**entry.settings, **fewer_samples, **settings})


def grid(data, n_users=12):
    """Some users with every item, seen or not."""
    users = np.arange(min(n_users, data.n_users))
    return np.repeat(users, data.n_items), np.tile(np.arange(data.n_items), len(users))


def surprise_scores(model, data, users, items):
    predictions = [model.predict(user, item, clip=False) for user, item in zip(users, items, strict=True)]
    return np.array([np.nan if found.details["was_impossible"] else found.est for found in predictions])


def lenskit_scores(model, data, users, items):
    scores = np.empty(len(users))
    for user in np.unique(users):
        query = RecQuery(user_id=user)
        if type(model).__name__ == "ItemKNNScorer":
            own = data.users == user
            query = RecQuery.create(ItemList(item_ids=data.items[own], rating=data.values[own]))
        scores[users == user] = model(query, ItemList(item_ids=items[users == user].astype(np.int32))).scores()
    return scores


def myfm_scores(model, data, users, items, settings):
    user_features, item_features = myfm.side_features(data, settings["implicit"])
    rows = sparse.hstack([user_features[users], item_features[items]], format="csr")
    levels = np.unique(data.values)
    if "snap" in settings:
        scores = model.predict(rows)
        return levels[np.abs(scores[:, None] - levels).argmin(axis=1)] if settings["snap"] else scores
    chances = model.predict_proba(rows)
    return levels[(chances.cumsum(axis=1) >= 0.5).argmax(axis=1)] if settings["median"] else chances @ levels


def assert_equals_library(name, data, n_users=12, **settings):
    scorer, model = fit(name, data, **settings)
    users, items = grid(data, n_users)
    if name.startswith("myfm"):
        expected = myfm_scores(model, data, users, items, BY_NAME[name].settings)
    else:
        expected = (lenskit_scores if name.startswith("lenskit") else surprise_scores)(model, data, users, items)
    shuffled = np.random.default_rng(0).permutation(len(users))
    np.testing.assert_allclose(scorer.pairs(users[shuffled], items[shuffled]), expected[shuffled], rtol=0, atol=1e-5)
    np.testing.assert_allclose(scorer.rows(np.unique(users)).ravel(), expected, rtol=0, atol=1e-5)


@pytest.mark.parametrize("data", [WHOLE, FRACTIONAL], ids=["whole", "sparse and fractional"])
@pytest.mark.parametrize("name", [name for name in BY_NAME if name != "surprise.NormalPredictor"])
def test_scorer_equals_the_library(name, data):
    assert_equals_library(name, data)


@pytest.mark.parametrize(
    "name", ["lenskit.UserUser", "lenskit.ItemItem", "surprise.KNNBasic", "surprise.KNNBasic:item"]
)
@pytest.mark.parametrize("k", [1, 2, 5])
def test_tied_neighbours_are_chosen_as_the_library_does(name, k, monkeypatch):
    monkeypatch.setattr(neighbours, "TABLE_CELLS", 500)
    rng = np.random.default_rng(k)
    rated = rng.random((80, 7) if name in ("lenskit.UserUser", "surprise.KNNBasic") else (7, 80)) < 0.6
    users, items = np.nonzero(rated)
    data = Interactions(users.astype(np.int32), items.astype(np.int32), np.ones(len(users)), *rated.shape).compact()[0]
    data = with_values(data, rng.choice([1, 5], len(data)))
    assert_equals_library(name, data, n_users=80, **{"max_nbrs" if name.startswith("lenskit") else "k": k})


@pytest.mark.parametrize("data", [WHOLE, FRACTIONAL], ids=["whole", "sparse and fractional"])
@pytest.mark.parametrize("similarity", ["msd", "pearson_baseline"])
@pytest.mark.parametrize("user_based", [True, False])
def test_similarities_are_those_that_surprise_computes(data, similarity, user_based, monkeypatch):
    monkeypatch.setattr(surprise_similarity, "BLOCK_PAIRS", 300)
    model = fit("surprise.KNNBaseline", data, similarity=similarity, user_based=user_based, reg_u=3).library_model
    expected = model.compute_similarities()
    np.testing.assert_allclose(model.sim, expected, rtol=0, atol=1e-12)
    np.testing.assert_array_equal(model.sim.argsort(kind="stable"), expected.argsort(kind="stable"))


def plain_trainset(data):
    """Built by Surprise's own reader, which numbers ids as it meets them."""
    rows = [(*row, None) for row in zip(data.users.tolist(), data.items.tolist(), data.values.tolist(), strict=True)]
    return surprise.Dataset(surprise.Reader(rating_scale=(1, 5))).construct_trainset(rows)


@pytest.mark.parametrize("name", ["BaselineOnly", "KNNWithZScore", "SlopeOne"])
def test_our_trainset_gives_what_surprises_own_does(name):
    expected = surprise_scores(getattr(surprise, name)().fit(plain_trainset(WHOLE)), WHOLE, *grid(WHOLE))
    np.testing.assert_allclose(fit(f"surprise.{name}", WHOLE).scorer.pairs(*grid(WHOLE)), expected, atol=1e-9)


def test_co_clustering_on_whole_ratings_is_exactly_the_librarys():
    model = fit("surprise.CoClustering", WHOLE).library_model
    plain = surprise.CoClustering(random_state=0).fit(model.trainset)
    np.testing.assert_array_equal(*(surprise_scores(each, WHOLE, *grid(WHOLE)) for each in (model, plain)))


@pytest.mark.parametrize("name", ["surprise.SlopeOne", "surprise.CoClustering"])
def test_fractional_ratings_are_as_good_as_whole_ones(name):
    squeezed = fit(name, with_values(WHOLE, 1 + WHOLE.values / 10)).scorer.pairs(*grid(WHOLE))
    np.testing.assert_allclose((squeezed - 1) * 10, fit(name, WHOLE).scorer.pairs(*grid(WHOLE)), atol=1e-4)


def test_normal_predictor_draws_from_the_fitted_distribution_whatever_the_batch():
    scorer, model = fit("surprise.NormalPredictor", SPARSE)
    users, items = grid(SPARSE, SPARSE.n_users)
    scores = scorer.pairs(users, items)
    assert scores.mean() == pytest.approx(model.trainset.global_mean, abs=0.05)
    assert scores.std() == pytest.approx(model.sigma, rel=0.05)
    np.testing.assert_array_equal(scorer.pairs(users[::-7], items[::-7]), scores[::-7])


TINY = Interactions(np.int32([0, 0, 1, 1, 2]), np.int32([0, 1, 0, 1, 1]), np.float32([1, 5, 2, 4, 3]), 3, 2)
AWKWARD = {
    "fewer items than factors": TINY,
    "one item": Interactions(np.int32([0, 1, 2]), np.int32([0, 0, 0]), np.float32([1, 5, 2]), 3, 1),
    "each user constant": with_values(WHOLE, 1 + WHOLE.users % 4 * 4 / 3),
    "all equal": with_values(TINY, np.full(5, 3)),
}
UNDEFINED = {
    "one item": {"lenskit.BiasedSVD"},
    "all equal": {"surprise.KNNWithZScore", "myfm.OrderedProbit"},
}


def arrays(scorer):
    for value in vars(scorer).values():
        if hasattr(value, "pairs"):
            yield from arrays(value)
        else:
            yield value.data if sparse.issparse(value) else value


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize("name", BY_NAME)
def test_awkward_data_gives_a_finite_model_or_is_refused(name, kind):
    data = AWKWARD[kind]
    if BY_NAME[name].base_name in UNDEFINED.get(kind, ()):
        with pytest.raises(NotApplicableError):
            fit(name, data)
        return
    scorer = fit(name, data).scorer
    assert all(np.isfinite(array).all() for array in arrays(scorer))
    assert not np.isinf(scorer.pairs(*grid(data))).any()
    assert scorer.pairs(np.int32([]), np.int32([])).shape == (0,)


@pytest.mark.parametrize(
    "name",
    [
        *("lenskit.BiasedMF", "lenskit.BiasedSVD:rank-8", "lenskit.FunkSVD", "myfm.BayesianMF", "myfm.OrderedProbit"),
        *(f"surprise.{name}" for name in ("NormalPredictor", "SVD", "SVDpp", "NMF", "CoClustering")),
    ],
)
def test_the_seed_decides_the_result(name):
    first, again, other = (fit(name, WHOLE, seed).scorer.pairs(*grid(WHOLE)) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    "names",
    [
        ("surprise.KNNBasic", "surprise.KNNBaseline"),
        ("lenskit.BiasedSVD", "lenskit.ItemItem"),
        ("lenskit.ItemItem", "lenskit.UserUser"),
        ("lenskit.UserUser", "lenskit.BiasedMF"),
        ("myfm.BayesianMF", "myfm.BayesianMF:snapped"),
        ("myfm.OrderedProbit", "myfm.OrderedProbit:mean"),
    ],
)
def test_shared_work_is_done_once_and_changes_nothing(names):
    first, second = (BY_NAME[name] for name in names)
    assert first.shares(first.settings) == second.shares(second.settings)
    training = Training(WHOLE)
    first.load()(training, **first.settings)
    done = set(training.memo)
    after, alone = (second.load()(each, **second.settings).scorer for each in (training, Training(WHOLE)))
    assert set(training.memo) == done
    np.testing.assert_array_equal(after.pairs(*grid(WHOLE)), alone.pairs(*grid(WHOLE)))


@pytest.mark.parametrize("name", [name for name in BY_NAME if ":" not in name and BY_NAME[name].space])
@pytest.mark.parametrize("end", [0, -1])
def test_both_ends_of_the_tuning_space_fit(name, end):
    space = BY_NAME[name].space.items()
    settings = {key: ((each.low, each.high) if isinstance(each, Range) else each)[end] for key, each in space}
    assert all(np.isfinite(array).all() for array in arrays(fit(name, WHOLE, **settings).scorer))


@pytest.mark.parametrize("name", ["myfm.BayesianMF:implicit", "myfm.OrderedProbit:mean"])
def test_chains_are_averaged_and_many_are_thinned(name):
    alone = [fit(name, WHOLE, seed).scorer.pairs(*grid(WHOLE)) for seed in range(3)]
    three, eight = (fit(name, WHOLE, chains=chains, samples=29).scorer for chains in (3, 8))
    assert np.abs(alone[0] - alone[1]).max() > 0.01
    pooled = fit(name, WHOLE, chains=3).scorer.pairs(*grid(WHOLE))
    np.testing.assert_allclose(pooled, np.mean(alone, axis=0), atol=1e-4)
    assert eight.item_factors.size <= three.item_factors.size


@given(st.lists(st.integers(0, 60), min_size=1, max_size=300))
def test_rating_classes_keep_order_and_leave_no_class_empty(values):
    values = np.sort(values).astype(float)
    classes = myfm.rating_classes(values)
    assert classes[0] == 0
    assert set(np.diff(classes)) <= {0, 1}
    assert classes[-1] < myfm.MOST_LEVELS
    assert (classes[-1] > 0) == (values[-1] > values[0])


@pytest.mark.parametrize("name", ["myfm.OrderedProbit", "myfm.OrderedProbit:mean"])
def test_ordered_probit_learns_a_continuous_scale(name):
    data = with_values(WHOLE, np.clip(WHOLE.values + np.random.default_rng(0).normal(0, 0.3, len(WHOLE)), 1, 5))
    errors = fit(name, data, samples=40).scorer.pairs(data.users, data.items) - data.values
    assert errors.std() < 0.8 * data.values.std()


@pytest.mark.parametrize(
    ("name", "users", "items"),
    [("surprise.KNNBasic", 60e3, 500), ("surprise.KNNBaseline:item", 500, 70e3), ("surprise.SlopeOne", 500, 70e3)],
)
def test_memory_estimates_count_the_square_tables(name, users, items):
    entry = BY_NAME[name]
    assert entry.memory(Shape(4e5, users, items, 1e7, 1e7), entry.settings) > 8 * max(users, items) ** 2


def test_listing_the_entries_loads_no_library():
    code = "import sys, camels.recommenders.rating_entries; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"scipy", "pandas", "surprise", "lenskit", "myfm"} & set(loaded)
