import pytest

from .fixtures import unpack


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    return unpack(tmp_path_factory.mktemp("released"))


@pytest.fixture
def in_released(released, monkeypatch):
    """The saved configs have relative paths, and the recorded figures are a CPU's."""
    monkeypatch.chdir(released)
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
