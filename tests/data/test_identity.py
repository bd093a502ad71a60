"""Every copy of a data set has one fingerprint and one canonical order."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from camels.data.arrays import order_by
from camels.protocol.dataset import load
from tests import synthetic

EVERYONE = {"min_user_rows": 1}


def rows_of(dataset):
    data = dataset.ordered.data
    return data.users.tolist(), data.items.tolist(), data.values.tolist()


def grid(stars=True):
    frame = pd.DataFrame(
        [(u, (u * u + 3 * k) % 23) for u in range(30) for k in range(5 + u % 4)], columns=["user", "item"]
    )
    return frame.assign(rating=(frame["user"] * 7 + frame["item"] * 3) % 5 + 1) if stars else frame


def test_fingerprints_never_change():
    assert load(grid(), {}).fingerprint == "5db5b77a5602b593ad355a4d18c8476ebe09bd24f06e6c6b0131731f9fee6d51"
    assert load(grid(stars=False), {}).fingerprint == "3076d6b87619aad0eea29e966e8f72e05a56ee703f91c23b0c114df15b1a289b"
    timed = grid().assign(timestamp=lambda frame: 1_600_000_000 + frame.index * 17 % 101)
    assert (
        load(timed, {"split": "temporal"}).fingerprint
        == "5f136616cbcab9789b253ba12e3efd13e45303a822a3b7e50054cd2bd7247437"
    )


@given(st.integers(0, 10**6), st.booleans(), st.integers(1, 4))
def test_copies_agree_even_when_full_of_twins(seed, stars, twins):
    rng = np.random.default_rng(seed)
    one = pd.DataFrame({"user": rng.integers(0, 9, 40), "item": rng.integers(0, 12, 40)})
    one = one.assign(rating=rng.integers(1, 4, 40), timestamp=1_600_000_000 + rng.integers(0, 2, 40)) if stars else one
    # The copies share items 0 to 2, and are otherwise alike but apart.
    frame = pd.concat(
        one.assign(user=one["user"] + 100 * k, item=one["item"] + 100 * k * (one["item"] > 2)) for k in range(twins)
    )
    original, copy = load(frame, EVERYONE), load(synthetic.disguised(frame, seed), EVERYONE)
    assert original.fingerprint == copy.fingerprint
    assert rows_of(original) == rows_of(copy)


@given(st.integers(0, 1000))
def test_one_changed_rating_changes_the_fingerprint(row):
    frame = synthetic.ratings()
    changed = frame.copy()
    changed.loc[row, "rating"] = frame.loc[row, "rating"] % 5 + 1
    assert load(frame, {}).fingerprint != load(changed, {}).fingerprint


def test_users_and_items_are_not_interchangeable():
    frame = synthetic.ratings()
    swapped = frame.rename(columns={"user": "item", "item": "user"})
    assert load(frame, EVERYONE).fingerprint != load(swapped, EVERYONE).fingerprint


def test_file_formats_agree_on_fractions_and_minus_zero(tmp_path):
    frame = synthetic.ratings().assign(rating=lambda frame: (frame["rating"] - 3) / 10)
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame.assign(rating=np.where(frame["rating"] == 0, -0.0, frame["rating"]).astype("f4")).to_parquet(
        tmp_path / "a.parquet"
    )
    assert load(tmp_path / "a.csv", {}).fingerprint == load(tmp_path / "a.parquet", {}).fingerprint


def test_times_count_only_in_a_temporal_split():
    frame = synthetic.ratings()
    reversed_in_time = frame.assign(timestamp=3_300_000_000 - frame["timestamp"])
    in_milliseconds = frame.assign(timestamp=frame["timestamp"] * 1000)
    temporal = {"split": "temporal"}
    assert load(frame, {}).fingerprint == load(reversed_in_time, {}).fingerprint
    assert load(frame, temporal).fingerprint != load(reversed_in_time, temporal).fingerprint
    assert load(frame, temporal).fingerprint == load(in_milliseconds, temporal).fingerprint


@pytest.mark.parametrize("largest", [5, 2**31 - 1])
def test_ordering_is_stable_for_keys_of_any_size(largest):
    major, minor = np.random.default_rng(0).choice([0, 1, largest], (2, 500)).astype(np.int32)
    assert order_by(major, minor).tolist() == np.lexsort((minor, major)).tolist()
