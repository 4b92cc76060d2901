import json

import pytest


class RuledProject:
    """A project with short ways to set its rules and to read what breaks them."""

    def __init__(self, project):
        self.project = project
        self.write = project.write

    def rules(self, *rules):
        numbered = [{"id": f"r{position or ''}"} | rule for position, rule in enumerate(rules)]
        self.write({"synapses.json": json.dumps({"rules": numbered}, indent=2)})

    def report(self):
        with self.project.workspace.reading() as graph:
            return self.project.workspace.rules.report(graph)

    def sites(self):
        return [f"{violation.file}:{violation.line}" for violation in self.report().violations]

    def notices(self):
        return [(notice.file, notice.message) for notice in self.report().notices]

    def tool(self, name, **given):
        from synapses.project.caller import Caller
        from synapses.workspace.catalog import tool_named
        from synapses.workspace.conversion import structure, unstructure

        operation = tool_named(name)
        answer = operation.run(self.project.workspace, Caller("agent"), structure(operation, given))
        return answer.markdown, json.loads(json.dumps(unstructure(answer.data)))


@pytest.fixture
def shop(project):
    project.write(
        {
            "app/__init__.py": "",
            "app/web/__init__.py": "",
            "app/web/views.py": "from app.services.orders import place\n\ndef buy():\n    place()\n",
            "app/services/__init__.py": "",
            "app/services/orders.py": "from app.db.store import save\n\ndef place():\n    save()\n",
            "app/db/__init__.py": "",
            "app/db/store.py": "def save():\n    pass\n\nclass Session:\n    def __init__(self):\n        pass\n",
        }
    )
    return RuledProject(project)
