"""The example plugin, found through its entry point by a new process."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests import synthetic

PLUGIN = Path(__file__).parents[2] / "examples" / "plugin"


@pytest.fixture
def camels_with_plugin(tmp_path):
    project = tomllib.loads((PLUGIN / "pyproject.toml").read_text())["project"]
    info = tmp_path / "camels_example_plugin-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {project['name']}\nVersion: 1.0\n")
    ((group, points),) = project["entry-points"].items()
    (info / "entry_points.txt").write_text(f"[{group}]\n" + "".join(f"{k} = {v}\n" for k, v in points.items()))
    synthetic.ratings().to_csv(tmp_path / "ratings.csv", index=False)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(PLUGIN)])}

    def run(line):
        command = [sys.executable, "-m", "camels", *line.split(), "--json"]
        return json.loads(
            subprocess.run(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, check=True).stdout
        )

    return run


def test_an_algorithm_and_a_metric(camels_with_plugin):
    (result,) = camels_with_plugin("evaluate ratings.csv --algorithms example.ItemMean --metric worst-error")["results"]
    assert result["scores"]["rmse"] < result["scores"]["worst-error"] <= 4
    (entry,) = camels_with_plugin("predict ratings.csv --metric worst-error")["ranking"]
    assert (entry["algorithm"], entry["score"]) == ("example.ItemMean", result["scores"]["worst-error"])


def test_a_learner(camels_with_plugin, tmp_path):
    synthetic.ratings(seed=1, users=300).to_csv(tmp_path / "other.csv", index=False)
    rankings = [
        camels_with_plugin(f"predict {name}.csv --learner same_for_all")["ranking"] for name in ("ratings", "other")
    ]
    assert rankings[0][-1]["score"] == rankings[1][-1]["score"]


def test_a_task(camels_with_plugin):
    tail, plain = (
        camels_with_plugin(f"evaluate ratings.csv --task {task} --algorithms irspack.TopPop")
        for task in ("long-tail", "ranking")
    )
    assert (tail["task"], tail["metric"]) == ("long-tail", "recall@10")
    assert tail["results"][0]["scores"]["recall@10"] < plain["results"][0]["scores"]["recall@10"]
