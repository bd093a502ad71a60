import json
import re
import shutil
import time
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

import camels
from camels import Range
from camels.cli.app import run
from camels.evaluation.jobs import Outcome
from camels.protocol.dataset import load
from camels.protocol.splits import make_fold
from camels.selection.release import SHIPPED
from tests import synthetic
from tests.tuning.toys import ITEMS, SHARES, USERS, toy

RATINGS = synthetic.ratings(users=200)


def tried(result):
    return [(trial["algorithm"], trial["params"], trial.get("score")) for trial in result["trials"]]


@pytest.mark.parametrize("sampler", ["tpe", "gp", "random", "grid"])
def test_every_sampler_improves_a_poor_start(pool, sampler):
    result = camels.tune(RATINGS, [SHARES], trials=8 if sampler == "gp" else 16, sampler=sampler, folds=1, blend=False)
    assert len({json.dumps(trial["params"]) for trial in result["trials"]}) == len(result["trials"]) >= 8
    assert result["test_score"] < 0.97 * result["untuned_score"]
    assert all(0 <= value <= 3 for trial in result["trials"] for value in trial["params"].values())


def test_the_search_starts_from_the_prediction_and_scores_the_pick_as_evaluate_does(pool):
    names = "surprise.NormalPredictor,surprise.BaselineOnly"
    result = camels.tune(RATINGS, names, trials=4, folds=1)
    assert result["trials"][0]["algorithm"] == result["untuned_algorithm"] == "surprise.BaselineOnly"
    (measured,) = camels.evaluate(RATINGS, "surprise.BaselineOnly", folds=1)["results"]
    assert result["untuned_score"] == measured["scores"]["rmse"]
    assert tried(camels.tune(RATINGS, names, trials=4, folds=1, fresh=True)) == tried(result)


@pytest.mark.parametrize("split", ["random", "temporal"])
def test_the_test_fold_never_steers_the_search(pool, monkeypatch, split):
    result = camels.tune(RATINGS, [SHARES, USERS], trials=8, split=split)
    dataset = load(RATINGS, {"split": split})
    train = make_fold(dataset.ordered.data, dataset.protocol, 0).train
    validations = [bench for bench, _ in pool.log if len(bench.data) < len(RATINGS)]
    assert all(np.array_equal(bench.data.items, train.items) for bench in validations)
    tests = [json.dumps(work.algorithm.settings) for bench, work in pool.log if len(bench.data) == len(RATINGS)]
    assert len(tests) == len(set(tests)) <= 1 + len(result["params"].get("members", [0]))
    if split == "temporal":
        assert validations[0].fold.train.times.max() < validations[0].fold.test.times.min()

    def with_reversed_test(data, protocol, number):
        fold = make_fold(data, protocol, number)
        return fold if len(data) < len(RATINGS) else replace(fold, test=replace(fold.test, values=6 - fold.test.values))

    monkeypatch.setattr("camels.evaluation.trial.make_fold", with_reversed_test)
    other = camels.tune(RATINGS, [SHARES, USERS], trials=8, split=split, fresh=True)
    assert (tried(other), other["params"]) == (tried(result), result["params"])
    assert other["test_score"] > result["test_score"]


def test_a_gain_that_is_noise_does_not_replace_the_pick(pool):
    noisy = toy("Noisy", {"draw": Range(0, 1000)}, user_share=1.0, item_share=1.0, jitter=0.02, draw=0)
    result = camels.tune(RATINGS, [noisy], trials=12, folds=1, blend=False)
    assert min(trial["score"] for trial in result["trials"]) < result["untuned_validation_score"]
    assert (result["params"], result["test_score"]) == (noisy.settings, result["untuned_score"])


def test_hopeless_algorithms_and_trials_are_dropped(pool):
    hopeless = toy("Hopeless", {"shift": Range(2.0, 3.0)}, shift=2.5)
    result = camels.tune(RATINGS, [SHARES, hopeless], trials=15, folds=3)
    assert result["hopeless"] == ["toy.Hopeless"]
    assert sum(trial["algorithm"] == "toy.Hopeless" for trial in result["trials"]) == 1
    assert {1, 3} <= {trial["folds"] for trial in result["trials"]}


def test_any_metric_or_objective_steers_the_search(pool):
    shifted = toy("Shifted", {"shift": Range(-1.0, 1.0)}, user_share=1.0, shift=0.0)
    wishes = {"metric": "recall"}, {"objective": lambda scores: -scores["recall"]}, {"objective": "rmse=1,runtime=1"}
    generous, mean, mixed = (camels.tune(RATINGS, [shifted], trials=6, folds=1, blend=False, **wish) for wish in wishes)
    assert mean["params"]["shift"] < 0 < generous["params"]["shift"]
    assert mixed["metric"] == "objective"
    with pytest.raises(camels.InputError, match="asks for 'luck'"):
        camels.tune(RATINGS, [shifted], trials=2, objective=lambda scores: scores["luck"])


@pytest.mark.parametrize("start", [{"draw": 5}, {}])
def test_effort_is_not_searched_but_raised_for_the_result(pool, start):
    space = {"user_share": Range(0.0, 2.0), "draw": Range(1, 50, effort=True)}
    result = camels.tune(RATINGS, [toy("Sampled", space, user_share=1.0, **start)], trials=4, folds=1, blend=False)
    assert {trial["params"].get("draw") for trial in result["trials"]} == {start.get("draw")}
    assert result["params"]["draw"] == 50


def test_a_search_begins_with_the_entrys_first_try(pool):
    result = camels.tune(RATINGS, [replace(SHARES, first_try={"item_share": 1.0})], trials=6, folds=1)
    assert result["trials"][1]["params"] == {"user_share": 0.1, "item_share": 1.0}
    assert len({trial["params"]["item_share"] for trial in result["trials"]}) > 3


def test_an_interrupted_search_keeps_its_best_and_resumes(pool, monkeypatch, home):
    submit = pool.submit

    def interrupting(payload, job):
        if len(pool.log) == 10:
            raise KeyboardInterrupt
        return submit(payload, job)

    with monkeypatch.context() as patch:
        patch.setattr(pool, "submit", interrupting)
        stopped = camels.tune(RATINGS, [SHARES], trials=14, folds=1)
    assert stopped["interrupted"]
    assert stopped["test_score"] is None
    assert stopped["validation_score"] < stopped["untuned_validation_score"]
    assert camels.build(RATINGS, [SHARES], tuned=stopped["out"])["params"] == stopped["params"]
    (journal,) = home.glob("tuning/*/*.jsonl")
    journal.write_text(journal.read_text() + '\n{"entry": "toy.Sh')
    pool.log.clear()
    resumed = camels.tune(RATINGS, [SHARES], trials=14, folds=1)
    assert tried(resumed)[: resumed["resumed_trials"]] == tried(stopped)
    assert sum(len(bench.data) < len(RATINGS) for bench, _ in pool.log) == 14 - len(stopped["trials"])
    assert camels.tune(RATINGS, [SHARES], trials=14, folds=1)["params"] == resumed["params"]


def test_failures_are_listed_and_the_search_goes_on(pool):
    def fail(training):
        raise RuntimeError("no luck")

    result = camels.tune(RATINGS, [toy("Broken", fit=fail), USERS], trials=3)
    assert (result["trials"][0]["status"], result["untuned_algorithm"]) == ("crash", "toy.Users")
    with pytest.raises(camels.CamelsError, match="no luck"):
        camels.tune(RATINGS, [toy("Broken", fit=fail)], trials=3)


def test_a_choice_that_cannot_be_refitted_gives_way_to_the_pick(pool, monkeypatch):
    submit = pool.submit

    def failing_refits(payload, job):
        future = submit(payload, job)
        if len(payload.data) == len(RATINGS) and job.work.algorithm.settings != SHARES.settings:
            future = type(future)()
            future.set_result(Outcome("timeout"))
        return future

    monkeypatch.setattr(pool, "submit", failing_refits)
    result = camels.tune(RATINGS, [SHARES], trials=10, folds=1)
    assert (result["params"], result["test_score"]) == (SHARES.settings, result["untuned_score"])


def test_the_budget_bounds_every_job_and_ends_the_search(pool, monkeypatch):
    """On a clock that only jobs move: each takes a second, and the one that hangs takes all that it is allowed."""
    now, submit = [0.0], pool.submit
    clock = type("Clock", (), {"monotonic": lambda: now[0], "time": lambda: now[0]})
    for module in ("budget", "search"):
        monkeypatch.setattr(f"camels.tuning.{module}.time", clock)

    def slow(payload, job):
        future = submit(payload, job)
        needed = np.inf if job.work.algorithm.name == "toy.Hangs" else 1
        allowed = min(job.seconds, job.deadline - now[0])
        now[0] += max(0, min(needed, allowed))
        done = future.result().value._replace(fit_seconds=1, busy_seconds=1, wall_seconds=1)
        future = type(future)()
        future.set_result(Outcome("ok", done) if needed <= allowed else Outcome("timeout"))
        return future

    monkeypatch.setattr(pool, "submit", slow)
    result = camels.tune(RATINGS, [toy("Hangs"), SHARES, ITEMS], budget=60)
    assert 50 <= now[0] <= 63
    assert result["trials"][0]["status"] == "timeout"
    assert result["test_score"] < result["untuned_score"]


def test_real_workers_stop_a_hang_and_agree_whatever_their_number():
    hangs = toy("Hangs", fit=lambda training: time.sleep(3600))
    results = [
        camels.tune(RATINGS, [SHARES, hangs], trials=8, folds=2, jobs=jobs, time_limit=0.5, fresh=True)
        for jobs in (1, 2)
    ]
    assert [trial["status"] for trial in results[0]["trials"] if trial["algorithm"] == "toy.Hangs"] == ["timeout"]
    assert (tried(results[0]), results[0]["params"]) == (tried(results[1]), results[1]["params"])


def test_the_report_stands_alone_and_keeps_text_as_text(pool, tmp_path):
    page = tmp_path / "report.html"
    camels.tune(RATINGS, [replace(SHARES, name="toy.<script>"), USERS], trials=12, folds=1, report=page)
    text = page.read_text(encoding="utf-8")
    assert not re.search("<script|<link|src=|href=|nan\\b", text)
    charts = {ElementTree.fromstring(svg).get("aria-label") for svg in re.findall("<svg.*?</svg>", text)}
    assert {"rmse against seconds", "Importance", "rmse against user_share"} < charts
    assert charts & {"user_share against item_share", "item_share against user_share"}


def test_the_command_hands_its_result_to_build(pool, tmp_path, capsys):
    data, tuned = str(tmp_path / "ratings.csv"), str(tmp_path / "tuned.json")
    RATINGS.to_csv(data, index=False)
    search = ["tune", data, "--algorithms", "irspack.ItemKNN", "--min-rating", "3", "--trials", "3", "--folds", "1"]
    assert run(search) == 0
    assert "test ndcg@10" in capsys.readouterr().out
    assert run([*search, "--out", tuned, "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert run(["build", data, "--tuned", tuned, "--out", str(tmp_path / "model"), "--json"]) == 0
    built = json.loads(capsys.readouterr().out)
    assert all(built[key] == result[key] for key in ("task", "algorithm", "params"))
    assert built["rows"] == (RATINGS["rating"] >= 3).sum()
    for bad in (["--budget", "0"], ["--budget", "nan"], ["--trials", "0"], ["--sampler", "x"], ["--report", data]):
        assert run(["tune", data, *bad]) == 2


def test_a_damaged_model_is_an_error_and_no_cold_start(pool, tmp_path):
    shutil.copytree(SHIPPED, tmp_path / "release")
    for model in tmp_path.glob("release/model-*"):
        model.write_bytes(b"cut off")
    with pytest.raises(camels.InputError, match="damaged"):
        camels.tune(RATINGS, "surprise.BaselineOnly", trials=1, model=tmp_path / "release")
