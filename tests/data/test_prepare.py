import numpy as np
import pandas as pd
import pytest

import camels
from camels.protocol.dataset import load
from tests import synthetic

T = 1_600_000_000


def with_extra(rows, columns=("user", "item", "rating", "timestamp")):
    base = synthetic.ratings().rename(columns={"rating": columns[2]})[list(columns)]
    return pd.concat([base, pd.DataFrame(rows, columns=columns)])


def value_of(dataset, user, item):
    prepared = dataset.prepared
    users = np.array(dataset.user_labels.to_pylist()).astype(str)[prepared.user_ids][prepared.data.users]
    items = np.array(dataset.item_labels.to_pylist()).astype(str)[prepared.item_ids][prepared.data.items]
    return prepared.data.values[(users == str(user)) & (items == str(item))].tolist()


@pytest.mark.parametrize(
    ("repeats", "kept"),
    [
        ([(5, T + 2), (1, T + 1)], 5),
        ([(5, T), (2, T)], 3.5),
        ([(1, T), (5, T + 1), (4, T + 1)], 4.5),
        ([(5, T), (1, None)], 3),
    ],
)
def test_a_repeated_pair_keeps_its_latest_rating_or_the_mean(repeats, kept):
    for order in (repeats, repeats[::-1]):
        dataset = load(with_extra([(0, 999, *repeat) for repeat in order]), {})
        assert value_of(dataset, 0, 999) == [kept]
        assert dataset.summary()["dropped"] == {"repeated pair": len(repeats) - 1}


def test_counts_that_cancel_are_no_interaction():
    rows = [(0, 997, 2), (0, 997, -2), (0, 998, 3), (0, 998, -1), (0, 999, 0)]
    dataset = load(with_extra(rows, ("user", "item", "count")), {})
    assert [value_of(dataset, 0, item) for item in (997, 998, 999)] == [[], [1], []]


def test_likes_are_above_the_middle_unless_told():
    frame, options = synthetic.ratings(), {"task": "ranking", "min_user_rows": 1}
    assert len(load(frame, options).prepared.data) == (frame["rating"] > 3).sum()
    assert len(load(frame, options | {"min_rating": 3}).prepared.data) == (frame["rating"] >= 3).sum()


def test_every_dropped_row_is_accounted_for():
    rows = [(500, 1, 3, T), (0, 999, None, T), *((501, item, 2, T) for item in range(1001))]
    report = camels.inspect(with_extra(rows))
    assert report["dropped"] == {"no value": 1, "user with under 5 rows": 1, "user with over 1000 rows": 1001}
    assert report["rows"] + sum(report["dropped"].values()) == report["rows_read"]
    assert report["user_share"] == round(120 / 122, 4)


@pytest.mark.parametrize(
    ("header", "values", "task"),
    [
        ("rating", lambda rng, n: rng.integers(1, 6, n), "rating"),
        ("rating", lambda rng, n: np.full(n, 4), "ranking"),
        ("rating", lambda rng, n: np.zeros(n), "ranking"),
        ("count", lambda rng, n: rng.integers(1, 6, n), "ranking"),
        (None, lambda rng, n: rng.integers(1, 11, n) / 2, "rating"),
        (None, lambda rng, n: rng.uniform(-10, 10, n).round(2), "rating"),
        (None, lambda rng, n: rng.zipf(1.8, n), "ranking"),
        (None, lambda rng, n: rng.lognormal(3, 1, n).round(2), None),
        ("amount", lambda rng, n: rng.integers(1, 6, n), None),
    ],
)
def test_the_task_follows_from_the_values_or_is_asked_for(tmp_path, header, values, task):
    frame = synthetic.clicks()
    frame[header or "value"] = values(np.random.default_rng(0), len(frame))
    frame.to_csv(tmp_path / "data.csv", index=False, header=header is not None)
    if task is None:
        with pytest.raises(camels.InputError, match="--task"):
            load(tmp_path / "data.csv", {})
    else:
        assert load(tmp_path / "data.csv", {}).protocol.task == task


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (synthetic.clicks(), {"task": "rating"}, "implicit feedback"),
        (synthetic.clicks(), {"split": "temporal"}, "time column"),
        (synthetic.ratings().assign(timestamp=T), {"split": "temporal"}, "100% of rows share one time"),
        (synthetic.ratings().assign(timestamp=lambda rows: T + (rows.index > 0)), {"split": "temporal"}, "one time"),
        (synthetic.ratings(), {"split": "yearly"}, "--split"),
        (synthetic.ratings(), {"task": "rating", "min_rating": 4}, "--min-rating"),
        (synthetic.ratings(), {"min_user_rows": 500}, "--min-user-rows"),
        (synthetic.ratings(), {"colour": "red"}, "colour"),
        (with_extra([(0, 999, 1e30, T)]), {}, "value column"),
    ],
)
def test_bad_input_names_its_cause(frame, options, message):
    with pytest.raises(camels.InputError, match=message):
        camels.inspect(frame, **options)
