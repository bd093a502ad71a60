import hashlib
from pathlib import Path

import pytest

import camels
from camels.records import store
from camels.selection import release as releasing
from camels.selection.release import CHECKSUMS, MANIFEST, Release, checksum, downloads, open_release
from tests import synthetic
from tests.records.support import GOOD, POOR, forgeries, world, write

VERSION_1 = Path(__file__).parents[1] / "fixtures" / "v1"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_same_records_give_the_same_bytes(tmp_path):
    for name, order in (("first", 1), ("second", -1)):
        write(world(12)[::order], tmp_path / name / "records", reproduced=True)
        write(forgeries(1), tmp_path / name / "records")
        camels.release(tmp_path / name / "out", tmp_path / name / "records", benchmark=False)
    files = contents(tmp_path / "first" / "out")
    assert files == contents(tmp_path / "second" / "out")
    listed = dict(line.split()[::-1] for line in files.pop(CHECKSUMS).decode().splitlines())
    assert listed == {name: checksum(tmp_path / "first" / "out" / name) for name in files}


def test_a_clearly_worse_release_is_refused_and_writes_nothing(tmp_path):
    records, out = tmp_path / "records", tmp_path / "out"
    write(world(7), records, reproduced=True)
    camels.release(out, records, benchmark=False)
    write(world(8), records, reproduced=True)
    assert [v["clearly_worse"] for v in camels.release(out, records, benchmark=False)["gate"].values()] == [False] * 2
    before = contents(out)
    write(forgeries(30), records)  # with so few reproduced families, nothing else holds these back
    with pytest.raises(camels.CamelsError, match="refused"):
        camels.release(out, records, benchmark=False)
    with pytest.raises(camels.CamelsError, match="refused"):
        camels.release(tmp_path / "other", records, previous=out)
    assert contents(out) == before and not (tmp_path / "other").exists()
    assert camels.release(out, records, gate=False, benchmark=False)["records"] == 38


def test_update_swaps_once_and_the_token_stays_with_the_api(github, releases, monkeypatch):
    github.private = {"owner/camels"}
    for number, folder in enumerate(releases):
        github.publish(f"model-{number}", folder)
        assert [camels.update()["updated"] for _ in range(2)] == [True, False]
        assert contents(open_release().folder) == contents(folder)
    assert {token for _, _, token in github.storage.calls} == {""}
    monkeypatch.setenv("GH_TOKEN", "expired")
    with pytest.raises(camels.CamelsError, match="no release, or is private"):
        camels.update()
    github.private = set()
    assert camels.update()["tag"] == "model-1"


def resealed(files, name, content):
    files[name] = content
    sums = (f"{hashlib.sha256(files[n]).hexdigest()}  {n}\n" for n in files if n != CHECKSUMS)
    files[CHECKSUMS] = "".join(sums).encode()


def model_of(storage):
    return next(name for name in storage.files if name.startswith("model"))


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda s: setattr(s, "cut_off", "model"), "connection"),
        (lambda s: s.files.update({model_of(s): b"other"}), "checksum"),
        (lambda s: s.files.update({CHECKSUMS: b"<html>"}), "checksum"),
        (lambda s: s.files.pop(model_of(s)), "has no model"),
        (lambda s: resealed(s.files, model_of(s), s.files[model_of(s)][:900]), "unusable"),
        (lambda s: resealed(s.files, model_of(s), s.files[model_of(s).replace("model", "scores")]), "damaged"),
        (lambda s: resealed(s.files, MANIFEST, b'{"format": 99}'), "newer CaMeLS"),
        (lambda s: resealed(s.files, MANIFEST, b'{"format": 1, "pools": []}'), "no model"),
    ],
)
def test_a_bad_download_leaves_the_old_release_in_use(github, releases, damage, said):
    camels.update(source=releases[0])
    before = sorted(downloads().iterdir())
    github.publish("model-2", releases[1])
    damage(github.storage)
    with pytest.raises(camels.CamelsError, match=f"{said}.*unchanged"):
        camels.update()
    assert sorted(downloads().iterdir()) == before
    assert contents(open_release().folder) == contents(releases[0])


def test_the_newest_of_packaged_and_downloaded_is_used(releases, tmp_path, monkeypatch):
    old, new = releases
    monkeypatch.setattr(releasing, "SHIPPED", old)
    monkeypatch.setattr("camels.publishing.updates.SHIPPED", old)
    camels.update(source=old)
    assert open_release().folder.parent == downloads()
    monkeypatch.setattr(releasing, "SHIPPED", new)  # a newer package is installed
    assert open_release().folder == new
    monkeypatch.setattr(releasing, "SHIPPED", old)
    camels.update(source=new)
    (open_release().folder / MANIFEST).write_text("{")
    assert open_release().folder == old
    assert camels.update(source=new)["updated"]
    assert open_release().revision == Release.open(new).revision


def test_private_records_are_learned_from_beside_the_public_ones(releases, tmp_path):
    frame = synthetic.ratings(users=75, seed=9)
    assert camels.predict(frame, model=releases[1])["ranking"][0]["algorithm"] == GOOD
    for path in write(forgeries(12), tmp_path):
        path.rename(tmp_path / path.name)  # a private folder need not keep the layout
    advice = camels.predict(frame, model=releases[1], records=tmp_path)
    assert (advice["learned_from"], advice["ranking"][0]["algorithm"]) == (18, POOR)


def test_version_1_records_and_releases_always_open(tmp_path):
    donations = store.read_donations(VERSION_1 / "records")
    assert [one.reproduced for one in donations] == [True, False]
    assert camels.verify(VERSION_1 / "records")["ok"]
    assert camels.load_records(VERSION_1 / "release").scores.equals(camels.load_records(VERSION_1 / "records").scores)
    assert camels.update(source=VERSION_1 / "release")["records"] == 2
    assert {entry["algorithm"] for entry in camels.predict(synthetic.ratings())["ranking"]} == {
        result["algorithm"] for result in donations[0].record["results"]
    }
