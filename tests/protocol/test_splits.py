import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from camels.protocol.dataset import load
from camels.protocol.definition import Protocol
from camels.protocol.splits import deal, fold_count, make_fold
from tests import synthetic


@given(st.integers(0, 1000))
def test_each_row_is_tested_once_and_each_user_in_every_fold(seed):
    data = synthetic.interactions(synthetic.ratings(users=30, per_user=9, seed=seed))
    folds = [make_fold(data, Protocol("rating"), number) for number in range(5)]
    tested = np.concatenate([fold.test.users * data.n_items + fold.test.items for fold in folds])
    assert sorted(tested) == sorted(data.users * data.n_items + data.items)
    per_user = np.array([fold.test.user_counts for fold in folds])
    assert per_user.min() >= 1
    assert np.ptp(per_user, axis=0).max() <= 1


def test_the_protocol_and_its_folds_never_change():
    assert Protocol("rating").hash == "ed9f4557ede9746a13cc86980da7f72d7acc4576117dc00df6b6fa869ccd8348"
    data = synthetic.interactions(pd.DataFrame({"user": [0] * 7 + [1] * 5, "item": range(12)}))
    assert deal(data, Protocol("rating").seed).tolist() == [0, 2, 0, 1, 3, 1, 4, 0, 2, 3, 1, 4]


@pytest.mark.parametrize("change", [{"split": "temporal"}, {"min_rating": 4}, {"max_user_rows": 99}, {"seed": 1}])
def test_each_rule_enters_the_hash(change):
    assert Protocol("ranking", **change).hash != Protocol("ranking").hash


@pytest.mark.parametrize("task", ["rating", "ranking"])
def test_a_temporal_split_trains_strictly_on_the_past(task):
    frame = synthetic.ratings()
    dataset = load(frame.assign(timestamp=frame["timestamp"] // 10**5 * 10**5), {"split": "temporal", "task": task})
    fold = make_fold(dataset.ordered.data, dataset.protocol, 0)
    assert fold.train.times.max() < fold.test.times.min()
    assert len(fold.test) / len(dataset.prepared.data) == pytest.approx(0.2, abs=0.02)


def test_small_sets_get_more_folds():
    assert [fold_count(rows, Protocol("rating")) for rows in (2_000, 100_000, 250_000, 10**7)] == [5, 3, 1, 1]
