import pytest

from tests.tuning.inline import InlinePool


@pytest.fixture
def pool(monkeypatch):
    inline = InlinePool()
    monkeypatch.setattr("camels.api.tune.pool_of", inline)
    return inline
