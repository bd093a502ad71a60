import json
import subprocess
import sys

import pytest

import camels
from camels.cli.app import run
from tests import synthetic


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    synthetic.ratings().to_csv("ratings.csv", index=False)
    synthetic.clicks().to_csv("clicks.csv", index=False)

    def call(line):
        status = run(line.split())
        return status, *capsys.readouterr()

    return call


@pytest.mark.parametrize(
    ("line", "keys"),
    [
        ("inspect ratings.csv", "fingerprint task rows_read rows users items features"),
        ("predict ratings.csv", "source task metric ranking"),
        ("predict clicks.csv --metric Recall@20", "source task metric ranking"),
        ("evaluate clicks.csv --algorithms irspack.TopPop", "fingerprint results"),
        ("donate clicks.csv --algorithms irspack.TopPop --out out", "records pull_request"),
        ("algorithms", "algorithms"),
    ],
)
def test_commands_print_one_json_object_or_text(cli, line, keys):
    status, out, _ = cli(f"{line} --json")
    assert status == 0
    assert json.loads(out).keys() >= set(keys.split())
    status, out, _ = cli(line)
    assert status == 0
    assert len(out.splitlines()) > 1


def test_predict_says_what_was_read_and_suggests_a_command_that_runs(cli):
    _, out, err = cli("predict clicks.csv --min-user-rows 12 --algorithms quick")
    assert "80% interval" in out
    assert "user with under 12 rows" in err
    status, out, err = cli(err.splitlines()[-1].partition(": camels ")[2] + " --algorithms quick --folds 1")
    assert (status, out.count("measured")) == (0, 3)
    assert cli(err.splitlines()[-1].partition(": camels ")[2])[0] == 0


@pytest.mark.parametrize(
    "line",
    [
        "predict missing.csv",
        "predict .",
        "predict",
        "foretell ratings.csv",
        "predict ratings.csv --metric ndcg@10",
        "predict ratings.csv --metric luck",
        "predict ratings.csv --objective __import__('os')",
        "predict ratings.csv --objective rmse=-1",
        "predict ratings.csv --max-time nan",
        "predict ratings.csv --learner os.system",
        "predict ratings.csv --model .",
        "predict ratings.csv --records nowhere",
        "evaluate ratings.csv --algorithms surprise.Magic",
        "evaluate ratings.csv --algorithms irspack.EASE",
        "evaluate ratings.csv --folds 6",
        "evaluate ratings.csv --jobs 0",
        "evaluate ratings.csv --time-limit -1",
        "donate ratings.csv --out ratings.csv",
        "donate ratings.csv --batch",
        "release --out out --records nowhere",
    ],
)
def test_bad_input_is_one_line_and_status_2(cli, line):
    status, out, err = cli(line)
    assert (status, out, len(err.splitlines())) == (2, "", 1)


def test_an_unwritable_home_stops_evaluate_in_one_line_and_not_predict(cli, monkeypatch):
    monkeypatch.setenv("CAMELS_HOME", "ratings.csv/home")
    assert cli("predict ratings.csv")[0] == 0
    status, _, err = cli("evaluate ratings.csv --algorithms surprise.BaselineOnly")
    assert (status, len(err.splitlines())) == (1, 1)
    assert "CAMELS_HOME" in err


def test_two_commands_at_once_agree_and_leave_no_scratch_files(cli, home):
    command = [sys.executable, "-m", "camels", "evaluate", "ratings.csv", "--algorithms", "surprise.SVD", "--json"]
    both = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    first, second = (json.loads(process.communicate()[0])["results"][0]["scores"] for process in both)
    assert first == second
    assert not list(home.rglob("*.part"))


OFFLINE = """
import sys
def refuse(event, _):
    assert not event.startswith(("socket.connect", "socket.getaddrinfo", "pickle.find_class")), event
sys.addaudithook(refuse)
from camels.cli.app import run
assert run(["predict", sys.argv[1]]) == 0
assert not {"pandas", "sklearn", "torch", "lenskit", "surprise", "irspack", "httpx"} & sys.modules.keys()
"""


@pytest.mark.parametrize("file", ["ratings.csv", "clicks.csv"])
def test_predict_is_offline_and_light(cli, file):
    done = subprocess.run([sys.executable, "-c", OFFLINE, file], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("command", camels.COMMANDS)
def test_every_command_has_help_and_a_function(cli, command):
    assert cli(f"{command} --help")[0] == 0
    assert getattr(camels, command).__doc__


def test_a_batch_resumes_and_refreshes_features_without_running_again(cli, tmp_path, monkeypatch):
    (tmp_path / "sets.csv").write_text("File;Name\nclicks.csv;one\nmissing.csv;two\n")

    def donate(algorithms):
        monkeypatch.setenv("CAMELS_HOME", str(tmp_path / "home"))
        report = json.loads(cli(f"donate sets.csv --batch --out out --json --algorithms {algorithms}")[1])
        assert len(report["problems"]) == 1
        (path,) = (tmp_path / "out").rglob("*.json")
        for run_file in (tmp_path / "home" / "runs").rglob("*.json"):
            run_file.unlink()
        return json.loads(path.read_text())

    first = donate("irspack.EASE")
    calibration = tmp_path / "home" / "calibration.json"
    measured = calibration.read_text()
    calibration.write_text("7.5")
    monkeypatch.setattr("camels.evaluation.machine.core_count", lambda: 96)
    assert donate("irspack.EASE") == first
    calibration.write_text(measured)
    monkeypatch.setattr("camels.features.describe.VERSION", 99)
    refreshed = donate("irspack.EASE,irspack.TopPop")
    assert refreshed["features"]["version"] == 99
    assert refreshed["results"][0] == first["results"][0]
    assert len(refreshed["results"]) == 2
