from types import SimpleNamespace

import irspack
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lenskit.data import ItemList
from lenskit.metrics import ranking as lenskit
from scipy.stats import entropy
from sklearn import metrics as sklearn

from camels.data.interactions import Interactions
from camels.protocol import ranking_metrics, rating_metrics
from camels.protocol.fold import Fold
from camels.protocol.metrics import METRICS
from camels.protocol.ranking_metrics import CUTOFFS, Lists
from tests.synthetic import clicks, interactions


def score(name, outcome):
    return METRICS[name].compute(outcome)


def estimates(actual, predicted, scale):
    positions = np.arange(len(actual), dtype=np.int32)
    rows = Interactions(positions, positions, np.float32(actual), len(actual), len(actual))
    model = SimpleNamespace(estimate=lambda users, items: (np.array(predicted, float), users == 0))
    return rating_metrics.judge(model, Fold(rows, rows, scale))


@settings(max_examples=20, deadline=None, derandomize=True)
@given(seed=st.integers(0, 1000))
def test_rating_metrics_equal_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    actual = rng.integers(1, 6, 200)
    predicted = np.clip(actual + rng.normal(size=200), 1, 5)
    expected = {
        "rmse": sklearn.root_mean_squared_error(actual, predicted),
        "mae": sklearn.mean_absolute_error(actual, predicted),
        "nrmse": sklearn.root_mean_squared_error(actual / 4, predicted / 4),
        "nmae": sklearn.mean_absolute_error(actual / 4, predicted / 4),
        "mape": sklearn.mean_absolute_percentage_error(actual, predicted),
        "precision": sklearn.precision_score(actual > 3, predicted > 3),
        "recall": sklearn.recall_score(actual > 3, predicted > 3),
    }
    outcome = estimates(actual, predicted, (1, 5))
    found = {metric.name: metric.compute(outcome) for metric in METRICS.built_in() if metric.task == "rating"}
    assert found == pytest.approx(expected)
    assert outcome.fallback_share == 1 / 200


@pytest.mark.parametrize(
    ("name", "actual", "predicted", "scale"),
    [
        ("mape", [1, 2], [1, 2], (0, 5)),
        ("mape", [-3, 2], [1, 2], (-10, 10)),
        ("precision", [5, 1], [2, 3], (1, 5)),
        ("recall", [3, 1], [5, 5], (1, 5)),
        ("nrmse", [2, 2], [2, 2], (2, 2)),
    ],
)
def test_undefined_rating_metrics_are_none(name, actual, predicted, scale):
    assert score(name, estimates(actual, predicted, scale)) is None


def test_the_middle_of_a_fractional_scale_is_not_liked():
    low, high = np.float32([0.1, 0.5]).tolist()
    assert score("precision", estimates([0.3, 0.5], [0.5, 0.5], (low, high))) == 0.5


@pytest.fixture(scope="module")
def ranked():
    """Lists from noisy scores, with those scores, in which training items are last."""
    data, rng = interactions(clicks(users=80, items=200, per_user=30)), np.random.default_rng(0)
    held_out = (rng.random(len(data)) < 0.3) & (data.users % 9 > 0)
    fold = Fold(data.take(~held_out), data.take(held_out), (1, 1))
    scores = rng.normal(size=(data.n_users, data.n_items)) + fold.test.matrix().toarray() + data.item_counts / 10
    scores[fold.train.users, fold.train.items] = -1e9
    model = SimpleNamespace(top=lambda users, length: (np.argsort(-scores[users])[:, :length], None))
    return ranking_metrics.judge(model, fold), scores


@pytest.mark.parametrize("k", CUTOFFS)
def test_ranking_metrics_equal_irspacks(ranked, k):
    lists, scores = ranked
    expected = irspack.Evaluator(lists.fold.test.matrix(), cutoff=k, n_threads=1).get_score_from_score_matrix(scores)
    names = {"hit-rate": "hit", "coverage": "catalog_coverage", "gini": "gini_index"}
    for name in ("ndcg", "precision", "recall", *names):
        assert score(f"{name}@{k}", lists) == pytest.approx(expected[names.get(name, name)]), name


@pytest.mark.parametrize("k", CUTOFFS)
def test_ranking_metrics_equal_lenskits(ranked, k):
    lists, _ = ranked
    test = lists.fold.test
    pairs = [
        (ItemList(items, ordered=True), ItemList(test.items[test.users == user]))
        for user, items in zip(lists.users, lists.items, strict=True)
    ]
    for name, metric in {"map": lenskit.AveragePrecision, "mrr": lenskit.RecipRank, "ndcg": lenskit.NDCG}.items():
        options = {"weight": lenskit.LogRankWeight(offset=1)} if name == "ndcg" else {}
        expected = np.mean([metric(k, **options).measure_list(*pair) for pair in pairs])
        assert score(f"{name}@{k}", lists) == pytest.approx(expected), name


@pytest.mark.parametrize("k", CUTOFFS)
def test_f1_hit_coverage_and_novelty_equal_their_dense_forms(ranked, k):
    lists, _ = ranked
    wanted = lists.fold.test.matrix().toarray()[lists.users] > 0
    listed = np.zeros_like(wanted)
    np.put_along_axis(listed, lists.items[:, :k], True, axis=1)
    assert score(f"f1@{k}", lists) == pytest.approx(sklearn.f1_score(wanted, listed, average="samples"))
    assert score(f"hit-coverage@{k}", lists) == pytest.approx((wanted & listed).any(axis=0).mean())

    exposure, reach = listed.sum(axis=0), lists.fold.train.matrix().toarray().sum(axis=0, dtype=float).clip(1)
    cross_entropy = entropy(exposure, base=2) + entropy(exposure, reach, base=2)
    assert score(f"novelty@{k}", lists) == pytest.approx(cross_entropy - np.log2(reach.sum() / 80))


def small_lists(items):
    train = Interactions(np.int32([0, 1]), np.int32([0, 1]), np.ones(2, np.float32), 2, 3)
    test = Interactions(np.int32([0, 1]), np.int32([2, 0]), np.ones(2, np.float32), 2, 3)
    return Lists(Fold(train, test, (1, 1)), np.arange(2), np.int32(items))


def test_padding_is_neither_a_hit_nor_an_item():
    lists = small_lists([[1, -1], [0, -1]])
    assert lists.hits.tolist() == [[False, False], [True, False]]
    assert score("precision@5", lists) == pytest.approx(0.1)
    assert score("coverage@5", lists) == pytest.approx(2 / 3)
    assert lists.fallback_share == 0.5


def test_empty_lists_score_zero_or_none():
    lists = small_lists([[-1], [-1]])
    for metric in METRICS.built_in():
        if metric.task == "ranking":
            assert metric.compute(lists) == (None if metric.name.startswith(("novelty", "gini")) else 0)
