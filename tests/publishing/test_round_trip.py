import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import camels
from camels.cli.app import run
from camels.records.store import read_donations
from tests import synthetic
from tests.records.support import FAIR, GOOD, git

WORKFLOWS = Path(__file__).parents[2] / ".github" / "workflows"


def step(workflow, job, name, folder, **variables):
    """Run a workflow's own script, as the runner would."""
    steps = yaml.safe_load((WORKFLOWS / workflow).read_text())["jobs"][job]["steps"]
    (script,) = (entry["run"] for entry in steps if entry.get("name") == name)
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(["bash", "-e", "-c", script], cwd=folder, env=os.environ | path | variables, check=True)


@pytest.mark.skipif(os.name == "nt", reason="the workflows' scripts are for bash")
def test_a_donation_reaches_everyones_next_prediction(github, clone, releases, tmp_path, monkeypatch, capsys):
    frame = synthetic.ratings(seed=41)
    frame.to_csv("shop.csv", index=False)
    assert camels.predict("shop.csv")["source"] == "model"

    github.fork_delay = 2
    arguments = ["donate", "shop.csv", "--algorithms", f"{FAIR},{GOOD}", "--folds", "2", "--jobs", "1", "--open-pr"]
    assert run([*arguments, "--yes", "--json"]) == 0
    out, err = capsys.readouterr()
    (saved,), address = map(json.loads(out).get, ("records", "pull_request"))
    assert address.endswith("/owner/camels/pull/1")
    assert Path(saved).read_text() in err and "PUBLIC" in err and "Account: donor" in err
    assert run([*arguments, "--yes"]) == 0
    assert (capsys.readouterr().out.strip(), len(github.pulls)) == (address, 1)

    git(tmp_path, "clone", github.path("owner/camels"), "donation")
    git(tmp_path / "donation", "fetch", "origin", "refs/pull/1/head")
    base, head = git(tmp_path / "donation", "rev-parse", "main", "FETCH_HEAD").split()
    step("donation.yml", "verify", "Verify", tmp_path, BASE=base, HEAD=head, GITHUB_STEP_SUMMARY="summary.md")
    assert "well formed" in Path("summary.md").read_text() and FAIR in Path("summary.md").read_text()

    git(clone, "pull", "--no-ff", "--no-edit", "origin", "refs/pull/1/head")
    (added,) = (one for one in read_donations(clone / "records") if not one.reproduced)
    assert added.added_by == "7+donor@users.noreply.github.com"
    shutil.copytree(releases[1], clone / "build" / "previous")
    step("release.yml", "build", "Verify", clone)
    step("release.yml", "build", "Train", clone, GITHUB_REPOSITORY="owner/camels", GATE="--gate")
    github.publish("model-2.1", clone / "build" / "release")

    monkeypatch.setenv("CAMELS_HOME", str(tmp_path / "someone-else"))
    copy = synthetic.disguised(frame)
    assert camels.predict(copy)["source"] == "model"
    assert camels.update()["updated"]
    with monkeypatch.context() as offline:
        offline.delattr(socket, "socket")
        advice = camels.predict(copy)
    measured = {entry["algorithm"]: entry["score"] for entry in advice["ranking"] if entry["source"] == "records"}
    assert advice["source"] == "records"
    assert measured == pytest.approx({r["algorithm"]: r["scores"]["rmse"] for r in added.record["results"]})
    assert camels.predict(copy, model=releases[0])["source"] == "model"

    monkeypatch.delenv("CAMELS_REPO")  # the installed release now names the repository
    assert run([*arguments, "--yes"]) == 0
    assert "Nothing is missing" in capsys.readouterr().err
    assert len(github.pulls) == 1
