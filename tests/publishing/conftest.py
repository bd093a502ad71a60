import shutil
from contextlib import closing
from pathlib import Path

import pytest

import camels
from camels.publishing import github as client
from tests.publishing.stand_in import GitHub
from tests.records.support import commit, git, world, write

ROOT = Path(__file__).parents[2]


@pytest.fixture
def clone(tmp_path):
    """The maintainer's, with a few reproduced records."""
    folder = tmp_path / "clone"
    shutil.copytree(ROOT / "schema", folder / "schema")
    (folder / "camels").mkdir()
    (folder / "camels" / "version.py").write_text("")
    write(world(6), folder / "records", reproduced=True)
    git(folder, "init", "--initial-branch", "main")
    commit(folder)
    return folder


@pytest.fixture
def waits(monkeypatch):
    asked = []
    monkeypatch.setattr(client, "pause", asked.append)
    return asked


@pytest.fixture
def github(tmp_path, clone, monkeypatch, waits):
    (tmp_path / "server").mkdir()
    with closing(GitHub(tmp_path / "server")) as server:
        server.copy(clone, "owner/camels")
        git(clone, "remote", "add", "origin", server.path("owner/camels"))
        monkeypatch.setenv("GITHUB_API_URL", server.url)
        monkeypatch.setenv("GH_TOKEN", "secret-of-donor")
        monkeypatch.setenv("CAMELS_REPO", "owner/camels")
        monkeypatch.delenv("GITHUB_TOKEN", raising=False)
        monkeypatch.chdir(tmp_path)
        yield server


@pytest.fixture(scope="session")
def releases(tmp_path_factory):
    """An older and a newer one."""
    folder = tmp_path_factory.mktemp("releases")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CAMELS_HOME", str(folder / "home"))
        for name, count in (("old", 5), ("new", 6)):
            write(world(count), folder / "records", reproduced=True)
            camels.release(folder / name, folder / "records", repo="owner/camels", benchmark=False)
    return folder / "old", folder / "new"
