"""Full disks, damaged files, closed pipes and odd surroundings."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import camels
from camels import files
from tests import synthetic
from tests.evaluation import misfits
from tests.evaluation.test_evaluate import by_name
from tests.records import support

posix = pytest.mark.skipif(os.name != "posix", reason="needs resource limits or a shell")
CAMELS = sys.executable, "-m", "camels"
FULL_DISK = """
import resource, sys
from camels.cli.app import main
sys.dont_write_bytecode = True
resource.setrlimit(resource.RLIMIT_FSIZE, (1500, 1500))
main()
"""


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("desk")
    synthetic.ratings().to_csv(folder / "ratings.csv", index=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CAMELS_HOME", str(tmp_path_factory.mktemp("home")))
        support.write(support.world(6), folder / "records")
        camels.release(folder / "release", folder / "records", benchmark=False)
        camels.build(folder / "ratings.csv", "surprise.BaselineOnly", out=folder / "model")
    (folder / "lists.csv").write_text("the lists of yesterday")
    return folder


@posix
@pytest.mark.parametrize(
    "line",
    [
        "donate ratings.csv --algorithms surprise.BaselineOnly --folds 1 --out records",
        "build ratings.csv --algorithms surprise.SVD --out model",
        "recommend model --all --out lists.csv",
        "release --out release --no-gate --no-benchmark --repo some/where",
        "export --records release --out tables --format parquet",
        "update --from release",
    ],
)
def test_a_full_disk_is_one_line_and_changes_no_file(desk, home, line):
    before = contents(desk)
    done = subprocess.run([sys.executable, "-c", FULL_DISK, *line.split()], cwd=desk, capture_output=True, text=True)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1), done.stderr
    assert "too large" in done.stderr
    assert contents(desk) == before
    assert not [*home.rglob("*.part"), *desk.rglob("*.part")]


def test_what_a_kill_left_goes_when_it_is_old(tmp_path):
    old, recent, theirs = (tmp_path / name for name in (".0123456789ab.part", ".ba9876543210.part", ".film.part"))
    (old / "inside").mkdir(parents=True)
    recent.touch()
    theirs.touch()
    for path in (old, theirs):
        os.utime(path, (0, 0))
    files.write_text(tmp_path / "new", "text")
    assert set(tmp_path.iterdir()) == {recent, theirs, tmp_path / "new"}


@posix
def test_a_replaced_file_stays_private(tmp_path):
    (tmp_path / "model").touch(0o600)
    files.write_text(tmp_path / "model", "text")
    assert (tmp_path / "model").stat().st_mode & 0o777 == 0o600


def test_a_file_that_is_being_read_is_replaced_a_moment_later(tmp_path, monkeypatch):
    def refuse_once(*_):
        monkeypatch.undo()
        raise PermissionError

    monkeypatch.setattr(Path, "replace", refuse_once)
    files.write_text(tmp_path / "busy", "text")
    assert (tmp_path / "busy").read_text() == "text"


def test_a_damaged_home_changes_no_score(home):
    frame, algorithm = synthetic.ratings(), misfits.entry(misfits.mean)
    unmeasured = camels.predict(frame)["pick"]
    first = camels.evaluate(frame, algorithm, folds=1)
    (Path(first["record"]).parent / "folder.json").mkdir()
    for damage in (b"", b"[" * 100_000, b"9" * 400, b"\xff\0"):
        for path in contents(home):
            path.write_bytes(damage)
        assert camels.predict(frame)["pick"] == unmeasured
        assert by_name(camels.evaluate(frame, algorithm, folds=1), "scores") == by_name(first, "scores")


def test_a_reader_that_leaves_causes_no_complaint():
    reading, writing = os.pipe()
    os.close(reading)
    quiet = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    done = subprocess.run(
        [*CAMELS, "algorithms", "--task", "ranking"], stdout=writing, stderr=subprocess.PIPE, env=quiet
    )
    os.close(writing)
    assert not done.stderr


@posix
def test_a_closed_standard_input_is_no_terminal():
    done = subprocess.run(f"{shlex.join(CAMELS)} donate missing.csv <&-", shell=True, capture_output=True, text=True)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)


def test_files_beside_a_script_do_not_stand_in_for_a_library(tmp_path):
    (tmp_path / "surprise.py").write_text("raise SystemExit")
    (tmp_path / "ruff.py").write_text(
        "def fit(training):\n from tests.evaluation.misfits import mean\n return mean(training)"
    )
    (tmp_path / "script.py").write_text(
        "import camels, ruff\n"
        "from tests import synthetic\n"
        "own = camels.Algorithm('own.Mean', ('rating',), ruff.fit)\n"
        "report = camels.evaluate(synthetic.ratings(), ['surprise.BaselineOnly', own], folds=1, jobs=1)\n"
        "print(*(result['status'] for result in report['results']))"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True, env=environment)
    assert done.stdout.split() == ["ok", "ok"], done.stderr


@posix
def test_limits_hold_when_python_starts_through_a_launcher(tmp_path, monkeypatch):
    launcher = tmp_path / "python"
    launcher.write_text(f'#!/bin/sh\n{shlex.quote(sys.executable)} "$@"\nexit $?\n')
    launcher.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(launcher))
    algorithms = [misfits.entry(misfits.hog), misfits.entry(misfits.mean)]
    report = camels.evaluate(synthetic.ratings(), algorithms, folds=1, memory_limit=300, jobs=1)
    assert by_name(report, "status") == {"test.hog": "memout", "test.mean": "ok"}


def test_a_worker_that_cannot_start_is_an_error_and_no_hang(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    with pytest.raises(camels.CamelsError, match="no worker could be started"):
        camels.evaluate(synthetic.ratings(), misfits.entry(misfits.mean))
