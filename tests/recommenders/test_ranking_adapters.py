import subprocess
import sys

import irspack
import numpy as np
import pandas as pd
import pytest
from lenskit.data import ItemList

from camels.data.interactions import Shape
from camels.protocol.fold import Fold
from camels.protocol.ranking_metrics import judge
from camels.recommenders import fitting
from camels.recommenders.algorithm import NotApplicableError, Range, Training
from camels.recommenders.ranking_entries import EASE, ENTRIES, RANDOM, RP3_BETA
from camels.recommenders.scorers import products
from tests.synthetic import clicks, interactions

DATA = interactions(clicks(users=200, items=150))
WIDE = interactions(clicks(users=140, items=300))
BASES = [entry for entry in ENTRIES if entry.name == entry.base_name]
TINY = {
    "one row": [(0, 0)],
    "one item": [(0, 0), (1, 0), (2, 0)],
    "one user": [(0, 0), (0, 1), (0, 2)],
    "everyone has everything": [(user, item) for user in range(4) for item in range(3)],
    "nothing in common": [(user, 2 * user + item) for user in range(3) for item in range(2)],
}


def each(entries):
    return pytest.mark.parametrize("entry", entries, ids=lambda entry: entry.name)


def fit(entry, data=DATA, seed=0, **settings):
    return entry.load()(Training(data, seed), **{**entry.settings, **settings})


def all_scores(scorer, data=DATA):
    return scorer.rows(np.arange(data.n_users))


@each([entry for entry in ENTRIES if entry is not RANDOM])
def test_scores_equal_the_librarys(entry):
    scorer, model = fit(entry)
    users = np.array([7, 0, 199, 7, 42])
    if entry.library == "irspack":
        expected = model.get_score(users)
    elif entry.library == "lenskit":
        expected = [model(int(user), ItemList(np.arange(DATA.n_items))).scores() for user in users]
    else:
        expected = model.inverse_transform(scorer.user_factors[users])
    np.testing.assert_allclose(scorer.rows(users), expected, rtol=1e-5, atol=1e-5)


@each(BASES)
def test_a_fit_is_silent_and_repeats_exactly(entry, capfd, recwarn):
    np.testing.assert_array_equal(all_scores(fit(entry, seed=3).scorer), all_scores(fit(entry, seed=3).scorer))
    assert capfd.readouterr() == ("", "")
    assert not [warning for warning in recwarn if not issubclass(warning.category, DeprecationWarning)]


@each([entry for entry in BASES if {"n_components", "embedding_size"} & set(entry.settings)])
def test_the_seed_reaches_the_library(entry):
    assert not np.array_equal(all_scores(fit(entry, seed=1).scorer), all_scores(fit(entry, seed=2).scorer))


@each([entry for entry in BASES if entry is not RANDOM])
def test_it_lists_no_training_item_and_beats_random(entry):
    held_out = np.random.default_rng(0).random(len(DATA)) < 0.2
    fold = Fold(DATA.take(~held_out), DATA.take(held_out), (1, 1))
    lists, random_lists = (judge(fitting.fit(one, fold.train, "ranking"), fold) for one in (entry, RANDOM))
    assert not fold.train.matrix().toarray()[lists.users[:, None], lists.items].any()
    assert lists.ndcg(10) > 2 * random_lists.ndcg(10)


@each(BASES)
@pytest.mark.parametrize("case", TINY)
def test_tiny_data_gets_finite_scores(entry, case):
    data = interactions(pd.DataFrame(TINY[case], columns=["user", "item"]))
    if entry.name == "irspack.PureSVD" and data.n_items == 1:
        with pytest.raises(NotApplicableError):
            fit(entry, data)
    else:
        assert np.isfinite(all_scores(fit(entry, data).scorer, data)).all()


@each([entry for entry in BASES if entry.space])
@pytest.mark.parametrize("end", [0, -1])
def test_both_ends_of_the_search_space_fit(entry, end):
    ends = {name: (span.low, span.high) if isinstance(span, Range) else span for name, span in entry.space.items()}
    scorer, _ = fit(entry, **{name: values[end] for name, values in ends.items()})
    assert np.isfinite(all_scores(scorer)).all()


@pytest.mark.parametrize("data", [DATA, WIDE], ids=["more users", "more items"])
@pytest.mark.parametrize("settings", [{"reg": 2.0}, {"reg": 300.0}, {"reg": 30.0, "dropout_p": 0.33}], ids=str)
def test_ease_equals_irspacks_own_solution(data, settings):
    recommender = irspack.EDLAERecommender if "dropout_p" in settings else irspack.DenseSLIMRecommender
    expected = recommender(data.matrix(), **settings).learn()
    scorer, model = fit(EASE, data, **settings)
    np.testing.assert_allclose(all_scores(scorer, data), expected.get_score(np.arange(data.n_users)), atol=5e-5)
    np.testing.assert_allclose(model.W, expected.W, atol=1e-5)
    assert len(scorer.weights) == min(data.n_users, data.n_items)


def test_the_random_walk_has_irspacks_weights_and_keeps_each_items_likeliest_destinations():
    expected = irspack.RP3betaRecommender(DATA.matrix(), beta=0.4).learn().W.toarray()
    kept = fit(RP3_BETA, alpha=1.0, beta=0.4, top_k=10).library_model.W.toarray()
    np.testing.assert_allclose(kept[kept > 0], expected[kept > 0])
    np.fill_diagonal(expected, 0)
    np.testing.assert_allclose(np.sort(kept)[:, -9:], np.sort(expected)[:, -9:])  # the tenth may be the item itself


def test_the_random_walk_raises_each_step_to_alpha():
    seen = DATA.matrix().toarray().astype(float)
    expected = (seen / seen.sum(axis=0)).T ** 0.5 @ (seen / seen.sum(axis=1)[:, None]) ** 0.5
    np.fill_diagonal(expected, 0)
    np.testing.assert_allclose(fit(RP3_BETA, alpha=0.5, beta=0, top_k=1000).library_model.W.toarray(), expected)


@pytest.mark.parametrize("terms", [1, 5000])
def test_a_sparse_product_is_the_same_in_any_number_of_steps(terms, monkeypatch):
    scorer, _ = fit(RP3_BETA)
    expected = all_scores(scorer)
    monkeypatch.setattr(products, "TERMS_AT_ONCE", terms)
    np.testing.assert_array_equal(all_scores(scorer), expected)


def test_ease_on_70000_items_is_known_not_to_fit_in_a_laptop():
    large = Shape(rows=5e6, users=1e5, items=7e4, item_pairs=5e8, user_pairs=5e9)
    assert EASE.memory(large, EASE.settings) > 16e9
    assert RP3_BETA.memory(large, RP3_BETA.settings) < 2e9


@each(ENTRIES)
def test_estimates_grow_with_the_data(entry):
    larger = Shape(*(100 * size for size in DATA.shape))
    for estimate in (entry.memory, entry.seconds):
        assert 0 < estimate(DATA.shape, entry.settings) < estimate(larger, entry.settings)


def test_entries_and_metrics_load_no_library():
    code = "import sys, camels.recommenders.ranking_entries, camels.protocol.metrics; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"scipy", "pandas", "sklearn", "irspack", "lenskit", "torch"} & set(loaded)
