import pytest

from support.project import Project
from synapses.index.update_log import FAULT_MESSAGE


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


@pytest.fixture(autouse=True)
def no_faults(caplog):
    """An exception in a lowering or in the resolver costs only a file or a site, so a test could otherwise miss it."""
    yield
    logged = [record for phase in ("setup", "call") for record in caplog.get_records(phase)]
    assert not [record.getMessage() for record in logged if record.msg == FAULT_MESSAGE]
