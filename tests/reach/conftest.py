import pytest

from synapses.project.caller import Caller
from synapses.workspace.catalog import tool_named
from synapses.workspace.conversion import structure


@pytest.fixture
def impact(project):
    def ask(target="", **arguments):
        tool = tool_named("get_impact")
        return tool.run(project.workspace, Caller("test"), structure(tool, {"target": target, **arguments}))

    return ask


@pytest.fixture
def listed(impact):
    """The qualified names of the tests to run."""
    return lambda *target, **arguments: [test["qualified_name"] for test in impact(*target, **arguments).data["tests"]]
