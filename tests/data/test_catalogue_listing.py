"""`camels datasets`."""

import json
from importlib import import_module
from types import SimpleNamespace

import pytest

import camels
from camels.cli.app import run
from camels.protocol.definition import Protocol
from camels.records.table import Listing


@pytest.fixture(autouse=True)
def release(monkeypatch):
    def listing(name):
        blank = dict.fromkeys(Listing._fields)
        return Listing(
            **blank
            | {"name": name, "family": "x", "reproduced": name != "jester-3", "records": [f"rating/{name}.json"]}
        )

    table = SimpleNamespace(
        protocol=Protocol("rating"), datasets=[*map(listing, ("jester-2", "jester-3", "jester-1-part-1", None))]
    )
    opened = SimpleNamespace(tables=lambda: [table])
    monkeypatch.setattr(import_module("camels.api.datasets"), "open_release", lambda: opened)


def test_only_reproduced_records_of_the_whole_file_count():
    rows = {row["name"]: row for row in camels.datasets("Jester")["datasets"]}
    assert {name: row["records"] for name, row in rows.items()} == {
        "jester-1": 0,
        "jester-1-part-1": 1,
        "jester-2": 1,
        "jester-3": 0,
        "jester-4": 0,
    }
    assert (rows["jester-2"]["tasks"], rows["jester-2"]["data"]) == (["rating"], "download")
    assert rows["jester-1-part-1"]["url"] is None


def test_the_command_shows_terms_and_what_is_cached(home, capsys):
    (home / "datasets" / "eachmovie").mkdir(parents=True)
    (home / "datasets" / "eachmovie" / "eachmovie_triple.gz").touch()
    assert run(["datasets", "eachmovie"]) == 0
    assert capsys.readouterr().out.splitlines()[1].split()[:4] == ["eachmovie", "none", "cached", "withdrawn"]
    assert run(["datasets", "--json"]) == 0
    assert len(json.loads(capsys.readouterr().out)["datasets"]) == 101
