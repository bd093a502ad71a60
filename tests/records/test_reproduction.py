import json
from pathlib import Path

import pytest

import camels
from camels.features import describe
from camels.records import store
from tests import synthetic
from tests.records.support import sealed

POP, WALK, BIAS = "irspack.TopPop", "irspack.RP3beta", "surprise.BaselineOnly"


@pytest.fixture(scope="module")
def donated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("donated")
    synthetic.clicks().to_csv(folder / "clicks.csv", index=False)
    synthetic.ratings(users=123).to_csv(folder / "ratings.csv", index=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CAMELS_HOME", str(folder))
        clicks = camels.donate(folder / "clicks.csv", [POP, WALK], public=True, name="clicks", folds=2, jobs=1)
        ratings = camels.donate(folder / "ratings.csv", [BIAS], folds=2, jobs=1)
    return folder, *(Path(report["records"][0]).read_text() for report in (clicks, ratings))


def test_a_manifest_reproduces_public_and_private_records_of_both_tasks_once(donated, tmp_path):
    folder, *texts = donated
    for text in texts:
        store.write(json.loads(text), tmp_path)
    (folder / "manifest.csv").write_text("file,name\nclicks.csv,clicks\nratings.csv,\n")
    options = {"manifest": folder / "manifest.csv", "algorithms": f"{POP},{BIAS}", "folds": 1, "mark": True, "jobs": 1}
    first = camels.verify(tmp_path, **options)
    assert (first["problems"], len(first["marks"])) == ([], 2)
    assert {(one.reproduced, one.rerun) for one in store.read_donations(tmp_path)} == {(True, (POP,)), (True, (BIAS,))}
    again = camels.verify(tmp_path, **options)
    assert (again["ok"], again["marks"]) == (True, [])


def test_forged_scores_and_features_pass_alone_but_not_beside_the_data(donated, tmp_path):
    _, text, _ = donated
    honest, scores, features = (json.loads(text) for _ in range(3))
    first, second = scores["results"]
    for field in ("scores", "fold_scores"):
        first[field], second[field] = second[field], first[field]
    features["features"]["values"]["item_gini"] /= 2
    paths = [store.write(sealed(one), tmp_path) for one in (honest, scores, features)]
    assert camels.verify(tmp_path)["ok"]
    report = camels.verify(tmp_path, data=synthetic.disguised(synthetic.clicks()), mark=True, jobs=1)
    assert report["reproduced"] == [str(paths[0])]
    assert [donation.record["id"] for donation in store.read_donations(tmp_path) if donation.reproduced] == [
        honest["id"]
    ]
    found = {(problem["file"], problem["field"].partition(".")[0]) for problem in report["problems"]}
    assert found == {(str(paths[1]), "results[0]"), (str(paths[1]), "results[1]"), (str(paths[2]), "features")}


def test_features_of_an_older_version_are_not_compared(donated, tmp_path, monkeypatch):
    folder, text, _ = donated
    old = json.loads(text)
    old["features"]["values"]["item_gini"] /= 2
    monkeypatch.setattr(describe, "VERSION", describe.VERSION + 1)
    path = store.write(sealed(old), tmp_path)
    report = camels.verify(path, data=folder / "clicks.csv", algorithms=POP, folds=1, mark=True, jobs=1)
    assert "features = false" in Path(report["marks"][0]).read_text()


def test_other_data_or_no_shared_algorithm_reproduces_nothing(donated, tmp_path):
    folder, text, _ = donated
    path = store.write(json.loads(text), tmp_path)
    for place in (path, tmp_path):
        report = camels.verify(place, data=synthetic.clicks(seed=1), mark=True)
        assert ([problem["field"] for problem in report["problems"]], report["marks"]) == (["fingerprint"], [])
    report = camels.verify(path, data=folder / "clicks.csv", algorithms=BIAS, mark=True)
    assert (report["ok"], report["marks"]) == (False, [])
