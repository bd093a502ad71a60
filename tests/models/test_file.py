import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import camels
from camels.models.packing import SCORERS
from camels.recommenders.portfolio import ALGORITHMS
from tests import synthetic

RATINGS = synthetic.ratings(users=30, items=40, per_user=10)
FIXTURES = Path(__file__).parents[1] / "fixtures"
PLAIN = [entry for entry in ALGORITHMS.built_in() if entry.library != "lenskit" and ":" not in entry.name]


def member(name, *weights):
    return {"algorithm": name, "params": {}, "weights": weights}


BLENDS = {
    "rating": [member("surprise.SVD", 0.2, 0.4, 0.6, 0.8), member("surprise.KNNBasic", 0.8, 0.6, 0.4, 0.2)],
    "ranking": [member("irspack.EASE", 0.2, 0.4, 0.6, 0.8), member("irspack.iALS", 0.8, 0.6, 0.4, 0.2)],
}


def assert_survives(model, path):
    model.save(path)
    opened = camels.load_model(path)
    assert opened.recommend_all(5) == model.recommend_all(5)
    assert opened.score(3, range(45)).tolist() == model.score(3, range(45)).tolist()
    assert opened.summary == model.summary


@pytest.mark.parametrize("entry", [*PLAIN, ALGORITHMS["myfm.BayesianMF:snapped"]], ids=lambda entry: entry.name)
def test_every_algorithm_opens_with_the_same_scores(entry, tmp_path):
    assert_survives(camels.build(RATINGS, [entry], task=entry.tasks[0]), tmp_path / "model")


@pytest.mark.parametrize("task", BLENDS)
def test_a_blend_builds_and_opens_like_any_model(task, tmp_path):
    model = camels.build(
        RATINGS, tuned={"task": task, "algorithm": "camels.Blend", "params": {"members": BLENDS[task]}}
    )
    assert len(model.library_model) == 2
    assert_survives(model, tmp_path / "model")


@pytest.mark.parametrize("task", BLENDS)
def test_a_model_of_format_1_gives_the_answers_that_it_gave(task):
    folder = FIXTURES / "v1" / "models"
    model, answers = camels.load_model(folder / f"{task}.camels"), json.loads((folder / "answers.json").read_bytes())
    assert model.score("u3", range(17)) == pytest.approx(answers[task]["scores"], abs=1e-4)
    assert [entry["item"] for entry in model.recommend("u3", 1)] == answers[task]["list"]


def test_every_kind_of_scorer_is_in_a_kept_model():
    kept = b"".join(path.read_bytes() for path in FIXTURES.rglob("*.camels"))
    assert [one.name for one in SCORERS.built_in() if f'"scorer": "{one.name}"'.encode() not in kept] == []


@pytest.mark.parametrize(
    "tuned",
    [
        {},
        {"algorithm": "os:system", "params": {}},
        {"algorithm": "surprise.SVD", "params": {"verbose": True}},
        {"algorithm": "surprise.SVD", "params": {"n_factors": "many"}},
        {"algorithm": "surprise.SVD", "params": []},
        {"algorithm": "camels.Blend", "params": {"members": []}},
        {"algorithm": "camels.Blend", "params": {"members": [member("surprise.SVD", 1)]}},
        "no-such-file.json",
    ],
)
def test_a_bad_tuning_result_is_refused(tuned):
    with pytest.raises(camels.InputError):
        camels.build(RATINGS, tuned=tuned)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "model"
    camels.build(RATINGS, "surprise.BaselineOnly", ranker="irspack.ItemKNN", out=path)
    return path


def edited(saved, path, edit):
    with np.load(saved) as stored:
        arrays = dict(stored)
    header = json.loads(arrays.pop("header").tobytes())
    edit(header, arrays)
    with path.open("wb") as file:
        np.savez(file, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)
    return path


def stray_index(header, arrays):
    arrays[header["ranker"]["state"][1]["fields"]["right"]["sparse"][1]["array"]][0] = 10**6


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda header, _: header.update(format=99), "newer CaMeLS"),
        (lambda header, _: header["rater"]["state"][1].update(scorer="subprocess.Popen"), "needs the scorer"),
        (lambda header, _: header.update(rater=None, ranker=None), "damaged"),
        (lambda header, _: header["items"].pop(), "damaged"),
        (lambda _, arrays: arrays.update(a3=np.array([print], object)), "damaged"),
        (lambda _, arrays: arrays.update(a3=arrays["a3"][:-1]), "damaged"),
        (lambda _, arrays: arrays.update(a3=arrays["a3"] * np.nan), "damaged"),
        (stray_index, "damaged"),
    ],
)
def test_an_altered_file_is_refused(saved, tmp_path, edit, message):
    with pytest.raises(camels.InputError, match=message):
        camels.load_model(edited(saved, tmp_path / "model", edit))


@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_damage_is_refused_or_harmless(saved, share, cut):
    content, damaged = bytearray(saved.read_bytes()), saved.with_name("damaged")
    place = int(share * len(content))
    content[place] ^= 0x55
    damaged.write_bytes(content[:place] if cut else content)
    try:
        model = camels.load_model(damaged)
    except camels.InputError:
        return
    assert model.recommend_all() == camels.load_model(saved).recommend_all()


def test_a_failed_save_leaves_the_old_model(saved, tmp_path, monkeypatch):
    def full_disk(file, **_):
        file.write(b"half")
        raise OSError("disk full")

    model, path = camels.load_model(saved), tmp_path / "model"
    model.save(path)
    before = path.read_bytes()
    monkeypatch.setattr(np, "savez", full_disk)
    with pytest.raises(OSError, match="disk full"):
        model.save(path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == before


def test_a_plugins_scorer_saves_once_it_is_registered(tmp_path):
    @dataclass(frozen=True)
    class Rarity(camels.Scorer):
        counts: np.ndarray

        def pairs(self, users, items):
            return 1 / self.counts[items]

    def fit(training):
        return camels.Fit(Rarity(training.data.n_items, training.data.item_counts))

    model = camels.build(RATINGS[["user", "item"]], [camels.Algorithm("own.Rarity", ("ranking",), fit)])
    with pytest.raises(camels.InputError, match="register"):
        model.save(tmp_path / "model")
    camels.register(Rarity)
    assert_survives(model, tmp_path / "model")
