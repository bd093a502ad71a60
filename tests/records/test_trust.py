import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from camels.records import store
from camels.records.merge import build_tables
from camels.records.store import Donation
from camels.selection.examples import Examples
from camels.selection.learners import OURS
from camels.selection.trust import trusted_tables
from tests.records.support import FAIR, GOOD, HONEST, POOR, commit, forgeries, git, record, sealed, world, write


@pytest.fixture(scope="module")
def honest():
    return [Donation(one, reproduced=True) for one in world()]


def weights(tables):
    return {listing.fingerprint: listing.weight for listing in tables[0].datasets}


def test_the_donor_is_who_git_says_added_the_record(tmp_path):
    git(tmp_path, "init")
    for donor in ("first", "second"):
        write([record(donor)], tmp_path / "records")
        commit(tmp_path, author=donor)
    write([record("uncommitted")], tmp_path / "records")
    found = {one.record["id"]: one.added_by for one in store.read_donations(tmp_path / "records")}
    assert [found[record(key)["id"]] for key in ("first", "second", "uncommitted")] == [
        "first@example.org",
        "second@example.org",
        "",
    ]


def test_forgeries_under_a_reproduced_fingerprint_change_nothing(honest):
    lies = {POOR: 0.1, "surprise.KNNBasic": 0.1}
    forged = [Donation(record(0, lies, 3, folds=5, name=f"mine-{n}"), added_by=str(n)) for n in range(9)]
    (before,), (after,) = trusted_tables(honest), trusted_tables(honest + forged)
    assert (before.datasets, before.algorithms) == (after.datasets, after.algorithms)
    assert np.array_equal(before.scores, after.scores) and np.array_equal(before.features, after.features)


def test_without_reproduction_each_donor_has_one_vote():
    reports = [("first", 0.9, 1), ("second", 0.91, 2), *(("forger", 0.1 + n / 100, 5) for n in range(5))]
    (table,) = build_tables(Donation(record(scores={GOOD: s}, folds=f), added_by=who) for who, s, f in reports)
    assert table.values("rmse")[0, 0] == pytest.approx(0.9)


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 60)), max_size=40))
def test_strangers_cannot_touch_reproduced_weight_and_each_has_a_bound(honest, claims):
    added = [Donation(record(f"new {n}", family=f"family-{f}"), added_by=who) for n, (who, f) in enumerate(claims)]
    after = weights(build_tables(honest + added))
    assert weights(build_tables(honest)).items() <= after.items()
    for donor in "ab":
        assert sum(after[one.record["fingerprint"]] for one in added if one.added_by == donor) <= 1 + 1e-9


def test_samples_take_no_weight_from_their_family_and_give_strangers_none(honest):
    family = honest[0].record["dataset"]["family"]
    cut = [Donation(record(f"cut {n}", family=family, sample_of="it"), reproduced=n < 2) for n in range(3)]
    claimed = Donation(record("claimed", family=family))
    after = weights(build_tables([*honest, *cut, claimed]))
    assert weights(build_tables(honest)).items() <= after.items()
    assert [after[one.record["fingerprint"]] for one in (*cut, claimed)] == [0.5, 0.5, 0.125, 0.125]


def test_families_weigh_equally_where_nothing_is_reproduced():
    (table,) = trusted_tables(Donation(record(n, family=family)) for n, family in enumerate("aabcdefghijklm"))
    assert {family: table.weights[table.families == family].sum() for family in "ab"} == {"a": 1, "b": 1}


@pytest.mark.parametrize("pushed", [POOR, FAIR])
def test_many_forgers_do_not_move_the_advice_and_an_honest_stranger_still_counts(honest, pushed):
    stranger = record("stranger", HONEST, 2)
    added = [Donation(one, added_by=one["id"]) for one in (stranger, *forgeries(3, pushed))]
    (clean,), (poisoned,) = trusted_tables(honest), trusted_tables(honest + added)
    features = Examples.of(clean, "rmse").features
    before, after = (OURS.fit(Examples.of(table, "rmse"))(features) for table in (clean, poisoned))
    assert after == pytest.approx(before, rel=0.01)
    assert weights([poisoned])[stranger["fingerprint"]] == 0.25


@pytest.mark.parametrize("absurd", ["features", "level"])
def test_absurd_features_or_levels_do_not_move_the_predicted_scores(honest, absurd):
    forged = record("forged", {name: rmse / 20 for name, rmse in HONEST.items()} if absurd == "level" else HONEST)
    if absurd == "features":
        forged["features"]["values"] |= {name: 1e15 for name in forged["features"]["values"] if "probe" in name}
    (clean,), (poisoned,) = trusted_tables(honest), trusted_tables([*honest, Donation(sealed(forged))])
    features = Examples.of(clean, "rmse").features
    before, after = (OURS.fit(Examples.of(table, "rmse"))(features) for table in (clean, poisoned))
    assert after == pytest.approx(before, rel=0.002)
