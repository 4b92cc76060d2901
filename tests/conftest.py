import pytest

from support.project import Project


@pytest.fixture(autouse=True)
def synapses_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("SYNAPSES_HOME", str(home))
    return home


@pytest.fixture
def project(tmp_path):
    """An empty git repository to write files into."""
    made = Project(tmp_path / "shop")
    yield made
    made.close()
