import numpy as np
import pandas as pd
import pytest
from scipy import stats

import camels
from camels.features import ranking_probes, rating_probes
from camels.features.measures import PAPER_MEASURES
from tests import synthetic


def features(frame, **options):
    return camels.inspect(frame, **options)["features"]


def test_the_papers_measures_match_pandas():
    frame = synthetic.ratings()
    users, items, rating = frame["user"].value_counts(), frame["item"].value_counts(), frame["rating"]
    expected = [
        *(len(users), len(items), 1, 5, rating.mean(), (rating.mean() - 1) / 4, len(frame)),
        *(users.max(), users.min(), items.max(), items.min(), users.mean(), items.mean()),
        *(stats.skew(rating), stats.kurtosis(rating), rating.std(ddof=0), rating.var(ddof=0)),
    ]
    found = features(frame)
    assert [found[name] for name in PAPER_MEASURES] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("frame", [synthetic.ratings(), synthetic.clicks()], ids=["rating", "ranking"])
def test_copies_have_the_same_features_even_when_sampled(frame, monkeypatch):
    for probes in (rating_probes, ranking_probes):
        monkeypatch.setattr(probes, "MOST_ROWS", 1000)
    found = features(frame)
    assert found["probe_sample_share"] <= 1000 / len(frame)
    assert found == features(synthetic.disguised(frame))


def test_probes_tell_taste_from_noise():
    frame = synthetic.ratings(users=400, per_user=40)
    scrambled = frame.assign(rating=np.random.default_rng(0).permutation(frame["rating"]))
    assert features(frame)["probe_rmse_factors"] < -0.05 < -0.02 < features(scrambled)["probe_rmse_factors"]


ODD = {
    "constant users": synthetic.ratings().assign(rating=lambda frame: frame["user"] % 5),
    "one odd rating": synthetic.ratings().assign(rating=lambda frame: np.where(frame.index == 0, 1, 5)),
    "no shared item": synthetic.ratings().assign(item=lambda frame: frame.index),
    "tiny": pd.DataFrame({"user": [0] * 5 + [1] * 5, "item": [*range(5)] * 2, "rating": [1, 2, 3, 4, 5] * 2}),
    "huge scale": synthetic.ratings().assign(rating=lambda frame: frame["rating"] * 1e9),
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", ODD)
@pytest.mark.parametrize("columns", [["user", "item", "rating"], ["user", "item"]], ids=["rating", "ranking"])
def test_odd_data_gets_finite_features_and_advice(name, columns):
    frame = ODD[name][columns]
    assert np.isfinite(list(features(frame).values())).all()
    for entry in camels.predict(frame)["ranking"]:
        assert 0 <= entry["low"] <= entry["score"] <= entry["high"] < np.inf
