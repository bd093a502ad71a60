import pytest
from hypothesis import settings

settings.register_profile("camels", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("camels")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("CAMELS_HOME", str(folder))
    return folder
