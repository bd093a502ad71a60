import json
import os
from functools import reduce

import jsonschema
import pytest
import rfc8785
from hypothesis import example, given, settings
from hypothesis import strategies as st

import camels
from camels.cli.app import run
from camels.records import store, verification
from camels.records.checks import all_faults
from camels.records.record import canonical_json, render
from camels.records.schema import schema
from tests.records.support import FAIR, GOOD, record, sealed, write

JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**53) + 1, 2**53 - 1)
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=4,
)


def changed(path, value):
    made = record()
    *parents, last = path
    reduce(lambda part, step: part[step], parents, made)[last] = value
    return made


def problems(path):
    report = camels.verify(path)
    assert report["ok"] == (not report["problems"])
    return report["problems"]


def test_the_schema_is_valid_for_another_validator_and_describes_every_field():
    jsonschema.Draft202012Validator.check_schema(schema())
    jsonschema.validate(record(), schema())

    def fields(part):
        for field in part.get("properties", {}).values():
            yield field
            yield from fields(field)

    assert all(field["description"] for field in [*fields(schema()), *fields(schema()["$defs"]["result"])])


@settings(max_examples=300)
@given(JSON)
@example([1e-7, 1e21, -0.0, 1e-6, 1e16, {"\U0001f42a": 1, "\ufb01": 2}])
@example([-1.2345678901234568e17])
def test_the_fast_canonical_form_is_rfc_8785(value):
    assert canonical_json({"value": value}) == rfc8785.dumps({"value": value})


@pytest.mark.parametrize(
    ("path", "value", "field"),
    [
        (("schema_version",), 2, "schema_version"),
        (("rows",), [1, 2], "(record)"),
        (("dataset", "name"), "a\x1b[2Jb", "dataset.name"),
        (("protocol", "seed"), 1, "protocol.hash"),
        (("protocol", "min_user_rows"), 2000, "protocol"),
        (("features", "values", "users"), 10**6, "features.values.rows"),
        (("features", "values", "density"), 0.9, "features.values.density"),
        (("features", "values", "rating_mean"), 7, "features.values.rating_mean"),
        (("features", "values", "rating_max"), 1.5, "results[0].scores.rmse"),
        (("results", 0, "algorithm"), "nobody.Nothing", "results[0].algorithm"),
        (("results", 0, "algorithm"), "irspack.EASE", "results[0].algorithm"),
        (("results", 0, "algorithm"), FAIR, "results[1].algorithm"),
        (("results", 0, "settings"), {"n_factors": 1}, "results[0].settings"),
        (("results", 0, "status"), "crash", "results[0].scores"),
        (("results", 0, "scores", "mae"), 0.95, "results[0].scores.mae"),
        (("results", 0, "scores", "nrmse"), 0.3, "results[0].scores.nrmse"),
        (("results", 0, "scores", "precision"), 1.2, "results[0].scores.precision"),
        (("results", 0, "scores", "ndcg@10"), 0.2, "results[0].scores.ndcg@10"),
        (("results", 0, "fold_scores", "rmse"), [0.9, 0.8], "results[0].scores.rmse"),
        (("results", 0, "fold_scores", "rmse"), [0.9], "results[0].fold_scores.rmse"),
        (("results", 0, "fold_scores", "rmse"), [-0.1, 1.9], "results[0].fold_scores.rmse"),
    ],
)
def test_each_fault_names_its_file_and_field(tmp_path, path, value, field):
    written = store.write(sealed(changed(path, value)), tmp_path)
    assert (str(written), field) in {(problem["file"], problem["field"]) for problem in problems(tmp_path)}


def test_a_record_cannot_be_altered_moved_or_call_itself_reproduced(tmp_path):
    (path,) = write([record()], tmp_path)
    assert not problems(path)
    moved = path.rename(tmp_path / path.name)
    assert [problem["field"] for problem in problems(moved)] == ["(path)"]
    assert [problem["field"] for problem in problems(store.write(record() | {"donor": "x"}, tmp_path))] == ["id"]
    assert "reproduced" in problems(store.write(sealed(record() | {"reproduced": True}), tmp_path))[0]["message"]


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda text: text + " " * 1_000_000, "too large"),
        (lambda text: "[" * 400_000, "nested too deeply"),
        (lambda text: text.replace("{}", '{"a":' * 400 + "1" + "}" * 400, 1), "nested too deeply"),
        (lambda text: text.replace('"folds": 2', '"folds": 1, "folds": 2', 1), "duplicate key 'folds'"),
        (lambda text: text.replace("0.9", 'NaN, "x": 0.9', 1), "NaN"),
        (lambda text: text.replace('"rmse": 0.9', '"rmse": 1e999', 1), "number"),
        (lambda text: text.replace('"cores": ', '"cores": ' + "9" * 5000), "digits"),
        (lambda text: text.replace('"public": true', '"public": true, "name": "\\ud800"'), "Unicode"),
        (lambda text: text[:500], "not JSON"),
        (lambda text: "[]", "object"),
    ],
)
def test_hostile_files_are_refused_by_verify_and_by_the_reader(tmp_path, spoil, said):
    (path,) = write([record()], tmp_path)
    path.write_text(spoil(render(record())))
    assert said in problems(tmp_path)[0]["message"]
    with pytest.raises(camels.InputError, match=path.name):
        store.read_donations(tmp_path)


@pytest.mark.skipif(os.name == "nt", reason="needs links and pipes")
def test_links_pipes_and_stray_files_are_refused(tmp_path):
    folder = tmp_path / "records"
    (path,) = write([record()], folder)
    path.symlink_to(path.rename(tmp_path / "elsewhere.json"))
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.json")
    for name in ("README.md", "run.py"):
        (folder / name).touch()
    found = {os.path.basename(problem["file"]): problem["message"] for problem in problems(folder)}  # noqa: PTH119
    assert found.keys() == {path.name, "loop", "pipe.json", "run.py"}
    assert found[path.name] == found["loop"] == "is a symbolic link"


def places(value, path=()):
    yield path
    for step, part in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield from places(part, (*path, step))


@settings(max_examples=300)
@given(st.data(), JSON)
def test_any_change_of_any_field_is_reported_and_never_raises(data, value):
    original = record()
    altered = changed(data.draw(st.sampled_from(list(places(original))[1:])), value)
    assert bool(all_faults(altered)) == (rfc8785.dumps(altered) != rfc8785.dumps(original))


def test_partial_records_and_those_with_few_features_are_valid():
    old = record(scores={GOOD: 0.9})
    values = old["features"]["values"]
    old["features"]["values"] = {name: value for name, value in values.items() if not name.startswith("probe")}
    assert not all_faults(sealed(old))


def test_many_files_are_shared_among_processes(tmp_path, monkeypatch):
    monkeypatch.setattr(verification, "BATCH", 2)
    monkeypatch.chdir(tmp_path)
    paths = write([record(number) for number in range(7)], tmp_path / "records")
    paths[3].write_text("{")
    assert [problem["file"] for problem in problems(None)] == [str(paths[3].relative_to(tmp_path))]


def test_the_command_gives_an_exit_status_and_json(tmp_path, capsys):
    (path,) = write([record()], tmp_path)
    assert run(["verify", str(tmp_path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {"ok": True, "checked": 1, "problems": []}
    path.write_text("{}")
    assert run(["verify", str(path)]) == 1
    assert str(path) in capsys.readouterr().out
    assert run(["verify", str(tmp_path / "missing")]) == run(["verify", str(path), "--mark"]) == 2


def test_a_retracted_record_no_longer_counts_or_fails(tmp_path):
    kept, bad = write([record("a"), record("b")], tmp_path)
    bad.write_text("{}")
    before = store.revision(tmp_path)
    camels.verify(bad, retract='Made up: see "the thread"\n\x7f')
    assert not problems(tmp_path)
    assert [donation.record["id"] for donation in store.read_donations(tmp_path)] == [kept.stem]
    bad.unlink()
    assert store.revision(tmp_path) > before
    with pytest.raises(camels.InputError, match="not a record"):
        camels.verify(tmp_path, retract="everything")
