import json
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

import camels
from tests import synthetic
from tests.evaluation import misfits
from tests.evaluation.misfits import entry

CHEAP = ["surprise.SVD", "surprise.KNNBasic", "surprise.KNNBaseline", "myfm.BayesianMF:rank-4"]


def by_name(report, key):
    return {result["algorithm"]: result[key] for result in report["results"]}


def test_copies_and_any_number_of_jobs_get_the_same_scores(monkeypatch, tmp_path):
    frame = synthetic.ratings()
    first = camels.evaluate(frame, CHEAP, folds=2, jobs=1)
    monkeypatch.setenv("CAMELS_HOME", str(tmp_path))
    second = camels.evaluate(synthetic.disguised(frame), CHEAP, folds=2, jobs=2)
    assert by_name(first, "fold_scores") == by_name(second, "fold_scores")
    errors = [result["scores"]["rmse"] for result in first["results"]]
    assert errors == sorted(errors)
    assert errors[0] < frame["rating"].std()


def test_each_failure_is_a_status_and_the_rest_go_on(capfd):
    before = set(psutil.Process().children())
    functions = misfits.spin, misfits.hog, misfits.die, misfits.diverge, misfits.decline, misfits.chatter
    algorithms = [*map(entry, functions), entry(misfits.mean, "hang", pause=60)]
    report = camels.evaluate(synthetic.ratings(), algorithms, folds=2, time_limit=2, memory_limit=300)
    assert by_name(report, "status") == {
        "test.spin": "timeout",
        "test.hang": "timeout",
        "test.hog": "memout",
        "test.die": "crash",
        "test.diverge": "crash",
        "test.decline": "not_applicable",
        "test.chatter": "ok",
    }
    json.dumps(report, allow_nan=False)
    assert not capfd.readouterr().out
    assert set(psutil.Process().children()) <= before


def test_it_fails_if_nothing_succeeds():
    with pytest.raises(camels.CamelsError, match="diverged"):
        camels.evaluate(synthetic.ratings(), [entry(misfits.diverge)])


def test_what_cannot_fit_is_neither_started_nor_advised():
    rng = np.random.default_rng(0)
    users = np.repeat(np.arange(70_000), 5)
    frame = pd.DataFrame(
        {"user": users, "item": rng.integers(0, 80_000, len(users)), "rating": rng.integers(1, 6, len(users))}
    )
    dense = {"surprise.KNNBasic", "surprise.SlopeOne", "surprise.KNNBaseline:item-pearson"}
    assert dense <= {item["algorithm"] for item in camels.predict(frame, max_memory=8000)["excluded"]}
    report = camels.evaluate(frame, [*dense, entry(misfits.mean)], memory_limit=16_000)
    assert all(
        result["message"].startswith("needs about") for result in report["results"] if result["algorithm"] in dense
    )
    assert by_name(report, "status") == dict.fromkeys(dense, "memout") | {"test.mean": "ok"}


def test_a_hopelessly_slow_fit_is_not_started_unless_its_estimate_is_a_guess():
    users, items = np.divmod(np.arange(100_000), 1000)
    frame = pd.DataFrame({"user": users, "item": items, "rating": (users + items) % 5 + 1})
    guessed = replace(entry(misfits.mean), seconds=lambda *_: 1e9)
    report = camels.evaluate(frame, ["surprise.SVDpp", guessed], folds=1, time_limit=2)
    assert by_name(report, "status") == {"test.mean": "ok", "surprise.SVDpp": "timeout"}
    assert report["results"][-1]["message"].startswith("needs about")


@pytest.mark.parametrize(("shares_fit", "started"), [(True, 1), (False, 2)])
def test_a_shared_fit_runs_out_of_time_once(tmp_path, shares_fit, started):
    log = tmp_path / "fits"
    slow = [entry(misfits.mean, label, log=str(log), pause=60) for label in ("mean", "median")]
    twins = [replace(one, shares=lambda _: "one model", shares_fit=shares_fit) for one in slow]
    report = camels.evaluate(synthetic.ratings(), [*twins, entry(misfits.chatter)], folds=1, time_limit=1, jobs=1)
    assert by_name(report, "status") == {"test.chatter": "ok", "test.mean": "timeout", "test.median": "timeout"}
    assert len(log.read_text().splitlines()) == started


def test_runs_are_repeated_only_when_the_cache_is_damaged(tmp_path, home):
    log, frame = tmp_path / "fits", synthetic.ratings()
    counted = [entry(misfits.mean, log=str(log))]
    first = camels.evaluate(frame, counted, folds=1)
    camels.evaluate(synthetic.disguised(frame), counted, folds=2)
    assert len(log.read_text().splitlines()) == 2
    for path in (home / "runs").rglob("*.json"):
        path.write_text(path.read_text().replace('"rmse": 1.', '"rmse": 0.'))
    assert by_name(camels.evaluate(frame, counted, folds=1), "scores") == by_name(first, "scores")
    assert len(log.read_text().splitlines()) == 3


def test_a_timeout_is_tried_again_with_more_time():
    frame, algorithms = synthetic.ratings(), [entry(misfits.mean), entry(misfits.mean, "slow", pause=1)]
    assert by_name(camels.evaluate(frame, algorithms, folds=1, time_limit=0.2), "status")["test.slow"] == "timeout"
    assert by_name(camels.evaluate(frame, algorithms, folds=1), "status")["test.slow"] == "ok"


SCRIPT = """
import sys, camels
from tests import synthetic
from tests.evaluation.misfits import entry, mean
algorithms = [entry(mean, "quick", log=sys.argv[1]), entry(mean, "slow", log=sys.argv[1], pause=600)]
camels.evaluate(synthetic.ratings(), algorithms, folds=1, jobs=1)
"""


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("signal", [2, 9], ids=["Ctrl-C", "kill"])
def test_a_stopped_script_keeps_its_runs_and_leaves_no_worker(tmp_path, home, signal):
    log = tmp_path / "fits"
    script = psutil.Popen([sys.executable, "-c", SCRIPT, log], cwd=Path(__file__).parents[2], stderr=subprocess.DEVNULL)
    wait_until(lambda: log.exists() and len(log.read_text().splitlines()) == 2 and any(home.glob("runs/*/*.json")))
    workers = script.children()
    script.send_signal(signal)
    script.wait(120)
    wait_until(lambda: not any(worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE for worker in workers))
    report = camels.evaluate(synthetic.ratings(), [entry(misfits.mean, "quick", log=str(log))], folds=1)
    assert by_name(report, "status") == {"test.quick": "ok"}
    assert len(log.read_text().splitlines()) == 2


def test_two_column_data_is_ranked_and_a_temporal_split_is_its_own_record():
    frame, algorithms = synthetic.ratings().drop(columns="rating"), "irspack.EASE,irspack.TopPop"
    random, temporal = (camels.evaluate(frame, algorithms, split=split) for split in ("random", "temporal"))
    assert (random["task"], random["metric"]) == ("ranking", "ndcg@10")
    assert [result["algorithm"] for result in random["results"]] == ["irspack.EASE", "irspack.TopPop"]
    assert (set(by_name(random, "folds").values()), set(by_name(temporal, "folds").values())) == ({5}, {1})
    assert random["record"] != temporal["record"]
