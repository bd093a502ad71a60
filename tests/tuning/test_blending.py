from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import camels
from camels.models.blend import blend_of
from camels.protocol.definition import Protocol
from camels.protocol.splits import make_fold
from camels.protocol.tasks import TASKS
from camels.recommenders.fitting import fit
from camels.recommenders.portfolio import ALGORITHMS
from camels.tuning.attempt import answers_of
from camels.tuning.ballots import Ballots
from camels.tuning.costs import Costs
from camels.tuning.prior import Prior
from tests import synthetic
from tests.tuning.toys import ITEMS, USERS, toy

RATINGS = synthetic.ratings(users=200)
MEMBERS = {"rating": ["surprise.KNNBasic", "surprise.BaselineOnly"], "ranking": ["irspack.EASE", "irspack.PureSVD"]}


def test_models_that_know_different_things_are_blended_and_the_blend_builds(pool):
    result = camels.tune(RATINGS, [USERS, ITEMS, toy("Noise", jitter=0.1)], trials=3)
    assert {member["algorithm"] for member in result["params"]["members"]} == {"toy.Users", "toy.Items"}
    assert result["test_score"] < 0.95 * result["untuned_score"]
    model = camels.build(RATINGS, [USERS, ITEMS], tuned=result)
    errors = model.score(RATINGS["user"], RATINGS["item"]) - RATINGS["rating"]
    assert np.sqrt(np.mean(errors**2)) < result["test_score"]


def test_an_error_that_two_members_share_is_taken_out(pool):
    flawed, flaw = toy("Flawed", user_share=1.0, item_share=1.0, jitter=0.5), toy("Flaw", jitter=0.5)
    result = camels.tune(RATINGS, [flawed, flaw], trials=2)
    weights = {member["algorithm"]: np.mean(member["weights"]) for member in result["params"]["members"]}
    assert weights["toy.Flaw"] < -0.5 < 0.5 < weights["toy.Flawed"]
    assert result["test_score"] < 0.95 * result["untuned_score"]
    model = camels.build(RATINGS, [flawed, flaw], tuned=result)
    errors = model.score(RATINGS["user"], RATINGS["item"]) - RATINGS["rating"]
    assert np.sqrt(np.mean(errors**2)) < result["test_score"]


@pytest.mark.parametrize(("blend", "budget", "tried"), [(True, 600, True), (False, 600, False), (True, None, False)])
def test_a_cheap_algorithm_far_behind_gets_a_trial_for_a_timed_blend(pool, monkeypatch, blend, budget, tried):
    slow, cheap = replace(USERS, seconds=lambda *_: 5), replace(ITEMS, seconds=lambda *_: 0.01)
    prior = Prior([slow, cheap], {slow.name: 0, cheap.name: 0.5}, {})
    monkeypatch.setattr("camels.api.tune.prior_of", lambda *_: prior)
    monkeypatch.setattr(Costs, "seconds", lambda _, algorithm, refit=False: algorithm.seconds(None, {}))
    result = camels.tune(RATINGS, [slow, cheap], budget=budget, trials=2, blend=blend)
    assert (cheap.name in [trial["algorithm"] for trial in result["trials"]]) == tried


def test_copies_are_not_blended(pool):
    assert camels.tune(RATINGS, [USERS, toy("Twin", user_share=1.0)], trials=2)["algorithm"] == "toy.Users"


def test_weights_follow_how_much_is_known_of_the_user(pool):
    def only_for(heavy):
        def fit_items(training):
            data, biases = training.data, ITEMS.fit(training, item_share=1.0).scorer
            wrong = np.random.default_rng(heavy).permutation(biases.item_biases)
            suited = (data.user_counts > 10) == heavy
            tastes, items = np.column_stack([suited, ~suited]) * 1.0, np.column_stack([biases.item_biases, wrong])
            return camels.Fit(camels.Factors(data.n_items, biases.offset, biases.user_biases, 0 * wrong, tastes, items))

        return toy("Heavy" if heavy else "Light", fit=fit_items)

    ratings = synthetic.ratings(users=900, per_user=40).sample(frac=1, random_state=0)
    ratings = ratings[(ratings["user"] < 200) | (ratings.groupby("user").cumcount() < 7)]
    result = camels.tune(ratings, [only_for(True), only_for(False)], trials=2)
    weights = {member["algorithm"]: np.reshape(member["weights"], (2, 2)) for member in result["params"]["members"]}
    (heavy_new, heavy_known), (light_new, light_known) = (
        weights[name].mean(axis=1) for name in ("toy.Heavy", "toy.Light")
    )
    assert heavy_new < light_new
    assert heavy_known > light_known


@pytest.mark.parametrize("base", MEMBERS)
@given(st.integers(0, 1000))
def test_a_blend_judged_from_answers_is_the_blend_that_is_built(base, seed):
    frame = synthetic.ratings(users=40, items=30 + seed % 90, per_user=12, seed=seed)
    data = synthetic.interactions(
        frame.assign(rating=frame["rating"] * 3 - 7) if base == "rating" else frame[["user", "item"]]
    )
    fold, task = make_fold(data, Protocol(base), 0), TASKS[base]
    members, weights = [ALGORITHMS[name] for name in MEMBERS[base]], np.random.default_rng(seed).uniform(0.1, 1, (2, 4))
    answers = [answers_of(fit(member, fold.train, base), fold, task) for member in members]
    judged = Ballots.of(fold, answers).answers([weights])
    built = answers_of(fit(blend_of(members, weights, base), fold.train, base), fold, task)
    shown = np.s_[:] if base == "rating" else np.s_[:, :10]
    assert judged.scores[shown] == pytest.approx(built.scores[shown], abs=1e-3)
