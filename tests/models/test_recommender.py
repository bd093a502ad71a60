import csv
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import camels
from camels.cli.app import run
from camels.recommenders.portfolio import ALGORITHMS
from tests import synthetic

RATINGS = synthetic.ratings(users=50, items=40, per_user=12)
RATER, RANKER = "surprise.BaselineOnly", "irspack.ItemKNN"


@pytest.fixture(scope="module")
def both():
    return camels.build(RATINGS, RATER, ranker=RANKER)


def test_the_default_model_of_ratings_has_a_rater_and_a_ranker():
    model = camels.build(RATINGS)
    assert "rating" in ALGORITHMS[model["algorithm"]].tasks
    assert "ranking" in ALGORITHMS[model["ranker"]].tasks
    assert all(1 <= entry["rating"] <= 5 for entry in model.recommend(0))


def test_of_several_algorithms_the_predicted_best_is_built():
    names = ["surprise.NormalPredictor", "surprise.BaselineOnly", "surprise.SVD"]
    assert camels.build(RATINGS, names).algorithm == camels.predict(RATINGS, names)["pick"]


@pytest.mark.parametrize("options", [{"ranker": RANKER}, {}, {"task": "ranking"}, {"min_rating": 5}])
def test_lists_hold_every_item_but_the_rated_ones(options):
    ranks = "task" in options or "min_rating" in options
    model = camels.build(RATINGS, RANKER if ranks else RATER, **options)
    lists = pd.DataFrame(model.recommend_all(1000))
    assert np.isfinite(lists["score"]).all()
    for user, rated in RATINGS.groupby("user"):
        own = lists[lists["user"] == user]
        assert sorted(own["item"]) == sorted(set(RATINGS["item"]) - set(rated["item"]))
        assert own["score"].is_monotonic_decreasing


def test_a_user_who_liked_nothing_gets_popular_items_that_they_did_not_rate():
    favourite = RATINGS[RATINGS["rating"] > 3]["item"].mode()[0]
    grump = pd.DataFrame({"user": [999], "item": [favourite], "rating": [1.0]})
    model = camels.build(pd.concat([RATINGS, grump]), RATER, ranker=RANKER)
    report = camels.recommend(model, 999)
    assert "liked nothing" in report["fallback"]
    assert len(report["items"]) == 10
    assert favourite not in [entry["item"] for entry in report["items"]]


def test_an_unknown_user_gets_the_stated_fallback(both):
    report = camels.recommend(both, "nobody", n=3)
    likes = RATINGS[RATINGS["rating"] > 3]["item"].value_counts()
    assert report["fallback"] == "unknown user: the most popular items"
    assert [likes[entry["item"]] for entry in report["items"]] == likes.tolist()[:3]
    assert both.score("nobody", "nothing") == pytest.approx(RATINGS["rating"].mean())
    assert camels.recommend(both, 7)["fallback"] is None


def test_users_that_the_protocol_prunes_are_learned_from():
    light = pd.DataFrame({"user": [900], "item": [0], "rating": [1.0]})
    heavy = pd.DataFrame({"user": 901, "item": np.arange(1200), "rating": 5.0})
    model = camels.build(pd.concat([RATINGS, light, heavy]), RATER)
    assert model["rows"] == len(RATINGS) + 1201
    assert model.score(900, 3) < model.score(901, 3)
    assert model.fallback_for(900) is model.fallback_for(901) is None


@pytest.mark.parametrize("columns", [["user", "item"], ["user", "item", "rating"]])
def test_data_too_sparse_to_evaluate_still_builds(columns):
    sparse = RATINGS.groupby("user").head(2).head(30)[columns]
    assert len(camels.build(sparse, "quick").recommend(0, 2)) == 2


def test_scores_are_on_the_given_scale_and_match_the_library():
    model = camels.build(RATINGS.assign(rating=RATINGS["rating"] * 5 - 15), "surprise.SVD")
    users, items = model.library_ids()
    assert model.score(users[3], items[5]) == pytest.approx(model.library_model.predict(3, 5).est * 5 - 15)
    assert [entry["score"] for entry in model.recommend(7)] == pytest.approx(
        model.score(7, [entry["item"] for entry in model.recommend(7)])
    )


def test_ids_come_back_as_given_and_are_found_as_number_or_text(both):
    assert both.recommend(7) == both.recommend("7") == both.recommend(np.float64(7)) == both.recommend("7.0")
    assert camels.recommend(both, np.array([7, 8])) == camels.recommend(both, [7, 8])
    assert both.fallback_for("007") is not None
    assert type(both.recommend(7)[0]["item"]) is int
    padded = camels.build(RATINGS.assign(item=RATINGS["item"].map("{:03}".format)), RATER, ranker=RANKER)
    assert [entry["item"] for entry in padded.recommend(7)] == [f"{entry['item']:03}" for entry in both.recommend(7)]


def test_the_order_of_rows_does_not_change_the_model():
    first, second = (camels.build(rows, "surprise.SVD") for rows in (RATINGS, RATINGS.sample(frac=1, random_state=1)))
    assert first.recommend(7) == second.recommend(7)


def test_what_would_not_fit_or_fails_is_passed_over():
    def fail(training):
        raise RuntimeError("no luck")

    huge = camels.Algorithm("own.Huge", ("rating",), fail, memory=lambda *_: 1e15)
    with pytest.raises(camels.CamelsError, match="MB of memory"):
        camels.build(RATINGS, [huge])
    model = camels.build(
        RATINGS, [huge, camels.Algorithm("own.Broken", ("rating",), fail), ALGORITHMS[RATER].variant("own")]
    )
    assert [entry["algorithm"] for entry in model["passed_over"]] == ["own.Huge", "own.Broken"]


@given(st.lists(st.tuples(st.integers(0, 60), st.integers(0, 50)), max_size=20))
def test_pairs_keep_their_order_and_repeats(both, pairs):
    scored = camels.recommend(both, pairs=pairs)["items"]
    assert [(row["user"], row["item"]) for row in scored] == pairs
    assert [row["score"] for row in scored] == [both.score(*pair) for pair in pairs]
    assert [row["fallback"] for row in scored] == [user >= 50 or item >= 40 for user, item in pairs]


def test_csv_ids_cannot_run_as_formulas_and_read_back(tmp_path):
    names = {0: "=1+1", 1: "-5", 2: "007", 3: 'a,"b"', 4: "@x", 5: "'=y", 6: "é"}
    model = camels.build(RATINGS.assign(user=RATINGS["user"].map(lambda user: names.get(user, f"u{user}"))), RATER)
    for name in ("lists.csv", "lists.parquet"):
        camels.recommend(model, everyone=True, n=2, out=tmp_path / name)
    with (tmp_path / "lists.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {"'=1+1", "-5", "007", 'a,"b"', "'@x", "''=y", "é"} < {row["user"] for row in rows}
    again = camels.recommend(model, pairs=tmp_path / "lists.csv")["items"]
    assert [row["score"] for row in again] == [float(row["score"]) for row in rows]
    assert pd.read_parquet(tmp_path / "lists.parquet").to_dict("list") == model.recommend_all(2)


def test_the_commands_work_without_a_recommender_library(tmp_path, capsys):
    data, saved = tmp_path / "ratings.csv", str(tmp_path / "model.camels")
    RATINGS.to_csv(data, index=False)
    assert run(["build", str(data), "--algorithms", RATER, "--ranker", RANKER, "--out", saved, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["algorithm"] == RATER
    blocked = "surprise", "irspack", "myfm", "lenskit", "sklearn", "pandas"
    script = f"import sys; sys.modules.update(dict.fromkeys({blocked})); from camels.cli.app import main; main()"
    printed = subprocess.check_output([sys.executable, "-c", script, "recommend", saved, "--user", "7", "--json"])
    assert json.loads(printed)["items"] == camels.build(data, RATER, ranker=RANKER).recommend(7)
    assert run(["recommend", saved, "--all", "-n", "3"]) == 0
    assert len(capsys.readouterr().out.splitlines()) == 1 + 3 * 50
    assert run(["recommend", saved, "--user", "nobody"]) == 0
    assert "unknown user" in capsys.readouterr().err
    for bad in (["recommend", saved], ["recommend", saved, "--all", "-n", "0"], ["recommend", str(data), "--all"]):
        assert run(bad) == 2
    assert run(["build", str(data), "--algorithms", RATER, "--out", str(data)]) == 2
    assert len(pd.read_csv(data)) == len(RATINGS)
