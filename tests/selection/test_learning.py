"""Learning and its measurement, on the shipped score table and on tables with a known answer."""

from dataclasses import replace

import numpy as np
import pytest

from camels.data.interactions import Shape
from camels.protocol.definition import Protocol
from camels.records.merge import join
from camels.records.table import NOT_RUN, STATUSES
from camels.selection.benchmark import benchmark_report
from camels.selection.costs import predict_costs
from camels.selection.examples import Examples, columns, family_folds
from camels.selection.forecast import held_out
from camels.selection.kernel import KernelRegressor
from camels.selection.learners import OURS
from camels.selection.model import Model
from camels.selection.regret import failures_as_worst, regrets
from camels.selection.release import open_release
from camels.selection.ties import predicted_ties, preferred


@pytest.fixture(scope="module")
def table():
    return open_release().table(Protocol("rating"))


def test_regret_has_a_direction_a_floor_and_a_price_for_failure():
    assert regrets(np.array([1.0, 1.1]), False) == pytest.approx([0, 0.1])
    assert failures_as_worst(regrets(np.array([0.2, 0.1, np.nan]), True)) == pytest.approx([0, 0.5, 0.5])
    assert np.isfinite(regrets(np.array([0.0, 0.5]), False)).all()


def test_a_tie_goes_to_a_clearly_cheaper_leader_only():
    tied = predicted_ties(np.array([1.0, 1.0001, 1.1]), np.array([0, 0.01, 0.01]))
    assert tied.tolist() == [True, True, False]
    assert (preferred(np.array([10, 2, 0.1]), tied), preferred(np.array([10, 9, 0.1]), tied)) == (1, 0)


def test_a_held_out_family_cannot_reach_its_own_prediction(table):
    examples = Examples.of(table, "rmse")
    first = family_folds(examples.families, 5)[0]
    tampered = replace(examples, scores=np.where(first[:, None], examples.scores[:, ::-1], examples.scores))
    assert held_out(OURS, examples, 5)[first] == pytest.approx(held_out(OURS, tampered, 5)[first])


def test_each_algorithm_finds_its_own_probe_among_more_features_than_data_sets():
    seen, unseen = np.random.default_rng(0).normal(size=(2, 40, 70))
    regressor = KernelRegressor.fit(seen, 3 + seen[:, [5, 9]], np.ones(40))
    assert regressor.predict(unseen) == pytest.approx(3 + unseen[:, [5, 9]], abs=0.2)


def test_a_saved_model_predicts_the_same_and_is_the_same_bytes(table, tmp_path):
    model = Model.fit(table, metrics=["rmse"])
    model.save(tmp_path / "a")
    Model.fit(table, metrics=["rmse"]).save(tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    loaded = Model.load(tmp_path / "a")
    assert np.array_equal(loaded.forecasts["rmse"](columns(table)), model.forecasts["rmse"](columns(table)))


def test_partial_records_and_missing_features_are_learned_from(table):
    rng = np.random.default_rng(0)
    older = np.outer(rng.random(len(table)) < 0.3, [name.startswith("probe") for name in table.feature_names])
    patchy = replace(
        table,
        status=np.where(rng.random(table.status.shape) < 0.4, NOT_RUN, table.status),
        features=np.where(older, np.nan, table.features),
    )
    predicted = Model.fit(patchy, metrics=["rmse"]).forecasts["rmse"](columns(table)).scores
    assert np.nanmedian(np.abs(predicted / table.values("rmse") - 1)) < 0.05


def test_one_record_is_enough_to_train(table):
    one = table.take(np.flatnonzero((table.status == 0).all(axis=1))[:1])
    assert Model.fit(one).forecasts["rmse"](columns(one)).scores == pytest.approx(one.values("rmse"), rel=0.05)


def test_costs_extrapolate_by_each_algorithms_own_growth(table):
    model = open_release().model(table.protocol)
    large = Shape(1e6, 1e4, 5e3, 2e8, 1e9)
    huge = Shape(1e8, 1e6, 5e4, 2e10, 1e12)
    growth = np.divide(*(predict_costs(model.costs, model.algorithms, "rating", shape) for shape in (huge, large)))
    seconds, memory = (dict(zip(model.algorithms, growth[:, column], strict=True)) for column in (0, 2))
    assert 50 < seconds["surprise.SVD"] < 150
    assert memory["surprise.KNNBasic"] > 3000


def test_joined_tables_keep_the_first_and_fill_its_gaps(table):
    one = table.take(np.flatnonzero((table.status == 0).all(axis=1))[:1])
    status, scores = one.status.copy(), one.scores.copy()
    status[0, :2], scores[0, :2] = (NOT_RUN, STATUSES.index("timeout")), np.nan
    joined = join([replace(one, status=status, scores=scores), replace(one, scores=one.scores * 2)])
    assert joined.values("rmse")[0] == pytest.approx(
        one.values("rmse")[0] * np.where(np.arange(len(one.algorithms)) < 2, 2, 1)
    )


def fourteen_families(table):
    whole = table.take(table.whole)
    firsts = whole.take(np.unique(whole.families, return_index=True)[1][:14])
    return replace(firsts, datasets=[row._replace(weight=1) for row in firsts.datasets])


def test_samples_move_no_baseline_and_are_judged_apart(table):
    some = fourteen_families(table).take(np.arange(5))
    cut = [row._replace(fingerprint=row.fingerprint[::-1], sample_of=row.name) for row in some.datasets]
    both = join([some, replace(some, datasets=cut, scores=some.scores[:, ::-1], status=some.status[:, ::-1])])
    alone, helped = (benchmark_report([one], ["rmse"]) for one in (join([some, some]), both))
    for method in ("single_best", "paper_forest"):
        assert helped["metrics"]["rmse"][method] == alone["metrics"]["rmse"][method]
    assert helped["metrics"]["rmse"]["camels"]["spearman"] < alone["metrics"]["rmse"]["camels"]["spearman"]
    details = helped["details"]["rmse"]
    assert (details["datasets"], details["parts"]["samples"]["datasets"]) == (5, 5)


def test_the_benchmark_finds_a_rule_that_the_features_hold(table):
    some = fourteen_families(table)
    signal = np.arange(len(some)) % 2
    scores = np.full(some.scores.shape, 1.5, np.float32)
    scores[np.arange(len(some)), signal] = 1
    probes = np.array([name.startswith("probe_rmse_") for name in some.feature_names])
    planted = replace(
        some, scores=scores, status=some.status * 0, features=np.where(probes, signal[:, None] * 0.1, some.features)
    )
    methods = benchmark_report([planted], ["rmse"])["metrics"]["rmse"]
    assert methods["oracle"]["regret"] == methods["camels"]["regret"] == 0
    assert methods["single_best"]["regret"] == pytest.approx(0.5)
