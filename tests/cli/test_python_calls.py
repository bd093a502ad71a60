"""What people type in scripts and notebooks."""

from dataclasses import replace

import numpy as np
import pytest

import camels
from tests import synthetic
from tests.evaluation import misfits
from tests.evaluation.test_evaluate import by_name


@pytest.mark.parametrize(
    ("command", "keyword", "value"),
    [
        ("inspect", "min_user_rows", "5"),
        ("inspect", "task", 1),
        ("inspect", "jobs", 1),
        ("inspect", "columns", 5),
        ("predict", "objective", lambda scores: None),
        ("predict", "metric", ["rmse"]),
        ("predict", "confirm", True),
        ("predict", "algorithms", [5]),
        ("predict", "objective", {"rmse": "1"}),
        ("evaluate", "folds", 2.5),
        ("evaluate", "time_limit", None),
        ("evaluate", "fold", 1),
        ("donate", "public", "no"),
        ("tune", "budget", "1m"),
        ("build", "out", 5),
    ],
)
def test_a_wrong_keyword_is_named(command, keyword, value):
    with pytest.raises(camels.InputError, match=keyword):
        getattr(camels, command)(synthetic.ratings(), **{keyword: value})


def test_the_text_of_a_file_is_no_path():
    with pytest.raises(camels.InputError, match="not the text"):
        camels.predict(synthetic.ratings().to_csv())


def test_features_of_an_old_local_record_are_not_used(monkeypatch):
    frame = synthetic.ratings()
    before, features = camels.predict(frame, "surprise.SVD"), camels.inspect(frame)["features"]
    old = {name: value / 2 if name.startswith("probe") else value for name, value in features.items()}
    monkeypatch.setattr("camels.api.evaluate.describe", lambda dataset: old)
    camels.evaluate(frame, misfits.entry(misfits.mean), folds=1)
    assert camels.predict(frame, "surprise.SVD")["ranking"][0]["score"] == before["ranking"][0]["score"]


def test_numbers_of_any_type_mean_the_same():
    frame = synthetic.ratings()
    plain = camels.inspect(frame, min_rating=3.5, min_user_rows=2, max_user_rows=10_000)
    assert camels.inspect(frame, min_rating=np.float32(3.5), min_user_rows=np.int64(2), max_user_rows=1e4) == plain


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    camels.export("~/tables", format="csv")
    assert [path.name for path in tmp_path.iterdir()] == ["tables"]


def test_an_algorithm_without_a_score_is_named_and_never_ranked():
    frame, dead = synthetic.ratings(), misfits.entry(misfits.spin)
    camels.evaluate(frame, [dead, misfits.entry(misfits.mean)], folds=1, time_limit=0.3, jobs=1)
    report = camels.predict(frame, [dead, "surprise.SVD"], objective="rmse=1,mae=1")
    assert [entry["algorithm"] for entry in report["ranking"]] == ["surprise.SVD"]
    assert report["unrecorded"] == ["test.spin"]


def test_the_latest_version_of_an_algorithm_is_advised_and_can_be_confirmed():
    def lowest(training):
        scorer = misfits.mean(training).scorer
        return camels.Fit(replace(scorer, offset=1.0))

    frame = synthetic.ratings()
    camels.evaluate(frame, misfits.entry(lowest, "own"), folds=1)
    edited = misfits.entry(misfits.mean, "own")
    rmse = by_name(camels.evaluate(frame, edited, folds=1), "scores")["test.own"]["rmse"]
    assert camels.predict(frame, edited)["ranking"][0]["score"] == pytest.approx(rmse, rel=1e-5)
    confirmed = camels.predict(frame, edited, confirm=99, folds=1)["confirmed"]
    assert [entry["algorithm"] for entry in confirmed] == ["test.own"]
