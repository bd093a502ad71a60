import getpass
import json
import socket
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import camels
from camels.evaluation.cache import Run
from camels.evaluation.limits import Limits
from camels.evaluation.runner import _sum_up
from camels.features.describe import describe
from camels.protocol.dataset import load
from camels.protocol.splits import make_fold
from camels.recommenders.portfolio import ALGORITHMS
from camels.records.checks import all_faults
from camels.records.privacy import blur_result
from camels.records.record import About, make_record
from tests import synthetic


def test_a_record_holds_no_id_file_name_host_user_or_exact_size(tmp_path):
    frame = synthetic.ratings(users=137, items=113)
    frame["user"], frame["item"] = "customer-" + frame["user"].astype(str), 7_654_000 + frame["item"]
    path = tmp_path / "acme-orders.csv"
    frame.rename(columns={"user": "customer_id"}).to_csv(path, index=False)
    report = camels.donate(path, "surprise.BaselineOnly", jobs=1)
    text = Path(report["records"][0]).read_text()
    record = json.loads(text)
    for digest in (record["id"], record["fingerprint"], record["protocol"]["hash"]):
        text = text.replace(digest, "")
    secrets = [
        "acme",
        "customer",
        tmp_path.name,
        *frame["user"],
        *map(str, frame["item"]),
        *map(str, frame["timestamp"]),
    ]
    assert not [secret for secret in secrets if secret in text]

    def words(value):
        parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
        return [value] if parts is None else [word for part in parts for word in words(part)]

    assert not {socket.gethostname(), getpass.getuser(), report["rows"], 137, report["items"]} & set(words(record))
    assert record["features"]["values"]["users"] == 140


@pytest.mark.parametrize("users", [137, 1234, 56_789])
def test_hit_rates_do_not_give_away_the_number_of_users(users):
    rates = np.random.default_rng(0).integers(1, 100, 200) / users
    rounded = float(f"{users:.2g}")
    blurred = [blur_result({"scores": {"hit-rate@10": rate}, "folds": 1}, {"users": rounded}) for rate in rates]

    def denominator(values):
        candidates = np.arange(int(rounded * 0.95), int(rounded * 1.05))
        counts = np.outer(candidates, values)
        return candidates[np.abs(counts - counts.round()).mean(axis=1).argmin()]

    assert denominator(rates) == users
    assert denominator([result["scores"]["hit-rate@10"] for result in blurred]) == pytest.approx(rounded, abs=1)


class Guesser:
    """Any answer at all must give a valid record."""

    def __init__(self, fold, seed):
        self.fold, self.rng = fold, np.random.default_rng(seed)

    def estimate(self, users, items):
        return self.rng.uniform(*self.fold.scale, len(users)), np.zeros(len(users), bool)

    def top(self, users, count):
        return np.array([self.rng.permutation(self.fold.test.n_items)[:count] for _ in users]), None


@given(
    st.integers(3, 160),
    st.integers(8, 90),
    st.sampled_from([None, (1, 0), (5, -15), (0.001, 0), (0.01, 100), (1e6, 0)]),
    st.integers(1, 5),
    st.integers(0, 99),
)
def test_honest_records_pass_the_arithmetic_whether_rounded_or_not(users, items, scale, folds, seed):
    frame = synthetic.ratings(users, items, per_user=8, seed=seed)
    frame = frame.assign(rating=frame["rating"] * scale[0] + scale[1]) if scale else frame[["user", "item"]]
    dataset = load(frame, {"task": "rating" if scale else "ranking"})
    metrics, runs = dataset.task.metrics(), {}
    for number in range(folds):
        fold = make_fold(dataset.ordered.data, dataset.protocol, number)
        outcome = dataset.task.judge(Guesser(fold, seed), fold)
        runs[number] = Run("ok", {m.name: score for m in metrics if (score := m.compute(outcome)) is not None})
    result = _sum_up(ALGORITHMS["surprise.BaselineOnly" if scale else "irspack.TopPop"], runs, metrics)
    features = describe(dataset)
    for public in (True, False):
        assert not all_faults(make_record(dataset, features, [result], Limits(1, 1), About(public)))
