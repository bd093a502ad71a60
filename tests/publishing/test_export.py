import csv
import io

import pandas as pd
import pytest
import yaml

import camels
from camels.cli.app import run
from tests.records.support import GOOD, HONEST, POOR, record, sealed, world, write

HOSTILE = '=cmd|"x",\'é%{}'


@pytest.fixture
def records(tmp_path):
    failed = record("failed", name=HOSTILE, family="family-0", credit="@credit {x}")
    failed["results"][0] = {key: failed["results"][0][key] for key in ("algorithm", "settings", "library_version")}
    failed["results"][0] |= {"status": "timeout", "scores": {}, "fit_seconds": 600}
    write([*world(12), sealed(failed), record("partial", {POOR: 1.3})], tmp_path / "records")
    return tmp_path / "records"


def test_tables_are_tidy_and_the_same_from_a_clone_and_a_release(clone, releases, monkeypatch):
    monkeypatch.chdir(clone)
    tables = camels.load_records()
    for ours, theirs in zip(tables, camels.load_records(releases[1]), strict=True):
        pd.testing.assert_frame_equal(ours, theirs)
    scores = tables.scores.set_index(["name", "algorithm", "metric"])["score"]
    assert scores.index.is_unique
    written = {
        (one["dataset"]["name"], r["algorithm"], m): s
        for one in world(6)
        for r in one["results"]
        for m, s in r["scores"].items()
    }
    assert scores.to_dict() == pytest.approx(written, rel=1e-5)
    assert (len(tables.datasets), len(tables.runs), len(tables.folds)) == (6, 6 * len(HONEST), 2 * len(scores))


def test_parquet_keeps_text_and_csv_keeps_it_from_being_a_formula(records, tmp_path):
    assert run(["export", "--records", str(records), "--out", str(tmp_path), "--format", "Parquet, csv"]) == 0
    for name, frame in camels.load_records(records)._asdict().items():
        assert (
            pd.read_parquet(tmp_path / f"{name}.parquet").shape
            == pd.read_csv(tmp_path / f"{name}.csv").shape
            == frame.shape
        )
    assert HOSTILE in set(pd.read_parquet(tmp_path / "datasets.parquet")["name"].dropna())
    cells = {cell for row in csv.reader(io.StringIO((tmp_path / "datasets.csv").read_text("utf-8"))) for cell in row}
    assert {f"'{HOSTILE}", "'@credit {x}"} <= cells
    assert pd.read_csv(tmp_path / "features.csv")["value"].min() < 0
    assert run(["export", "--out", str(tmp_path), "--format", "xml"]) == 2


def arff(path):
    head, _, rows = path.read_text("ascii").partition("@DATA")
    names = [line.split()[1] for line in head.splitlines() if line.startswith("@ATTRIBUTE")]
    return pd.read_csv(io.StringIO(rows), names=names, index_col=False, na_values="?")


def test_the_aslib_scenario_is_complete_and_folds_keep_families_together(records, tmp_path):
    camels.export(tmp_path, records, format="aslib", metric="MAE")
    (folder,) = (tmp_path / "aslib").iterdir()
    description = yaml.safe_load((folder / "description.txt").read_text())
    runs, features, folds = (arff(folder / f"{name}.arff") for name in ("algorithm_runs", "feature_values", "cv"))
    full = {name: about["configuration"] for name, about in description["metainfo_algorithms"].items()}
    assert set(full.values()) == set(HONEST) and max(map(len, full)) <= 15
    assert (description["performance_measures"], description["maximize"]) == (["mae"], [False])
    assert list(features)[2:] == description["feature_steps"]["describe"]["provides"]
    assert len(runs) == len(features) * len(full) and not runs.isna().any(axis=None)
    assert runs["runstatus"].value_counts().to_dict() == {"ok": 65, "other": 4, "timeout": 1}
    (timeout,) = runs[runs["runstatus"] == "timeout"].itertuples()
    assert (full[timeout.algorithm], timeout.mae) == (GOOD, 0.8 * HONEST[POOR])
    kin = folds[folds["instance_id"].str.startswith(("set-0_", "cmd_"))]
    assert (len(kin), kin["fold"].nunique(), set(folds["fold"])) == (2, 1, set(range(1, 11)))
    assert set(arff(folder / "feature_runstatus.arff")["instance_id"]) == set(features["instance_id"])


def test_samples_are_in_the_tables_but_are_no_instances_of_a_scenario(tmp_path):
    write([*world(3), record("cut", name="cut", family="family-0", sample_of="whole")], tmp_path / "records")
    camels.export(tmp_path / "out", tmp_path / "records")
    assert pd.read_parquet(tmp_path / "out" / "datasets.parquet")["sample_of"].dropna().tolist() == ["whole"]
    assert len(arff(next(tmp_path.glob("out/aslib/*/cv.arff")))) == 3
