"""Advice from the shipped release."""

import numpy as np
import pytest
from sklearn.svm import SVR

import camels
from camels.selection.release import open_release
from tests import synthetic

RATINGS, CLICKS = synthetic.ratings(users=300), synthetic.clicks(users=300)


def names(report):
    return [entry["algorithm"] for entry in report["ranking"]]


@pytest.mark.parametrize(
    ("frame", "metric", "sign"),
    [
        (RATINGS, "rmse", 1),
        (RATINGS, "mae", 1),
        (RATINGS, "runtime", 1),
        (CLICKS, "ndcg@10", -1),
        (CLICKS, "gini@50", 1),
    ],
)
def test_new_data_is_ranked_best_first_with_intervals_and_costs(frame, metric, sign):
    report = camels.predict(frame, metric=metric)
    scores = [sign * entry["score"] for entry in report["ranking"]]
    assert (report["source"], report["metric"], len(report["similar"])) == ("model", metric, 3)
    assert not any("-cut-" in name for name in report["similar"])
    assert len(scores) >= 25
    assert scores == sorted(scores)
    assert all(
        entry["low"] <= entry["score"] <= entry["high"] and entry["fit_seconds"] > 0 for entry in report["ranking"]
    )


def test_guessing_is_advised_last():
    assert names(camels.predict(RATINGS))[-1] == "surprise.NormalPredictor"
    assert names(camels.predict(CLICKS))[-1] == "lenskit.Random"


def test_scores_follow_the_rating_scale():
    plain, wide = (
        camels.predict(RATINGS.assign(rating=RATINGS["rating"] * factor))["ranking"][0] for factor in (1, 20)
    )
    assert wide["score"] == pytest.approx(20 * plain["score"], rel=0.1)


def test_measured_data_is_answered_from_its_record_and_the_rest_is_marked():
    (result,) = camels.evaluate(RATINGS, ["surprise.SVD"])["results"]
    report = camels.predict(synthetic.disguised(RATINGS))
    measured = [(entry["algorithm"], entry["score"]) for entry in report["ranking"] if entry["source"] == "records"]
    assert report["source"] == "records"
    assert measured == [("surprise.SVD", result["scores"]["rmse"])]
    assert len(report["ranking"]) >= 25


def test_a_recorded_name_needs_no_file():
    report = camels.predict("movielens-100k")
    assert (report["source"], report["reproduced"]) == ("records", True)
    assert 0.86 < report["ranking"][0]["score"] < 0.91


def test_limits_filter_and_say_why():
    everything = camels.predict(RATINGS)
    limit = float(np.median([entry["fit_seconds"] for entry in everything["ranking"]]))
    quick = camels.predict(RATINGS, max_time=limit)
    assert set(names(quick)) == {entry["algorithm"] for entry in everything["ranking"] if entry["fit_seconds"] <= limit}
    assert all("needs about" in entry["reason"] for entry in quick["excluded"])
    with pytest.raises(camels.CamelsError, match="no algorithm is left"):
        camels.predict(RATINGS, max_memory=1)


def test_by_default_nothing_beyond_this_machine_is_advised(monkeypatch):
    memory = sorted(entry["memory_mb"] for entry in camels.predict(RATINGS)["ranking"])
    monkeypatch.setattr("camels.evaluation.machine.total_memory", lambda: memory[-3] * 2**20 / 0.75)
    report = camels.predict(RATINGS)
    assert report["excluded"]
    assert max(entry["memory_mb"] for entry in report["ranking"]) <= memory[-3] * 1.001


def test_objectives_trade_accuracy_for_other_things():
    def by(metric):
        return {entry["algorithm"]: entry["score"] for entry in camels.predict(CLICKS, metric=metric)["ranking"]}

    ndcg, coverage = by("ndcg@10"), by("coverage@10")
    last = camels.predict(CLICKS, objective="ndcg@10=3, coverage@10=1")["ranking"][-1]
    assert last["score"] == pytest.approx(
        ndcg[last["algorithm"]] ** 0.75 * coverage[last["algorithm"]] ** 0.25, rel=1e-3
    )
    assert names(camels.predict(CLICKS, objective=lambda scores: -scores["ndcg@10"]))[0] == "lenskit.Random"
    with pytest.raises(camels.InputError, match="luck"):
        camels.predict(CLICKS, objective=lambda scores: scores["luck"])


@pytest.mark.parametrize("learner", ["paper_forest", "knn", "boosted", "sklearn.linear_model.Ridge", SVR()], ids=str)
def test_other_learners_give_their_own_advice(learner):
    report = camels.predict(RATINGS, learner=learner)
    assert names(report)[-1] == "surprise.NormalPredictor"
    assert report["ranking"][0]["score"] != camels.predict(RATINGS)["ranking"][0]["score"]


def test_confirm_puts_the_leaders_in_their_measured_order():
    leaders = names(camels.predict(CLICKS, "quick"))[:3]
    report = camels.predict(CLICKS, "quick", confirm=3)
    measured = camels.evaluate(CLICKS, leaders)["results"]
    assert [(entry["algorithm"], entry["score"]) for entry in report["ranking"][:3]] == [
        (result["algorithm"], result["scores"]["ndcg@10"]) for result in measured
    ]


def test_strange_data_and_other_protocols_are_flagged():
    strange = RATINGS.assign(rating=RATINGS["user"] % 5 + 1e4 * (RATINGS.index == 0))
    assert camels.predict(strange)["unlike_records"]
    assert camels.predict(RATINGS, split="temporal")["other_protocol"]


def test_the_shipped_release_is_small():
    assert max(path.stat().st_size for path in open_release().folder.iterdir()) < 4 * 2**20


def test_data_too_large_for_this_machine_still_gets_advice_but_no_fit(monkeypatch):
    unlimited = camels.predict(RATINGS, max_memory=1e9)
    monkeypatch.setattr("camels.selection.advice.usable_memory", lambda: 1)
    assert camels.predict(RATINGS)["ranking"] == unlimited["ranking"]
    with pytest.raises(camels.CamelsError, match="no algorithm is left"):
        camels.build(RATINGS)
