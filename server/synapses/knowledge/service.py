"""A project's knowledge, as the rest of Synapses sees it.

Nothing here fails when the database is missing, read-only, damaged or newer: it gives nothing, and `problem` says why.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress

from synapses.graph.graph import Graph
from synapses.knowledge import records, tasks
from synapses.knowledge.activity import Activity, plain_name
from synapses.knowledge.claims import shares_code
from synapses.knowledge.coverage import Coverage
from synapses.knowledge.git_history import Companion, GitHistory
from synapses.knowledge.learning import Learner
from synapses.knowledge.limits import MAX_NAME, require_at_most
from synapses.knowledge.location import open_database
from synapses.knowledge.render.recovery import offer_line
from synapses.knowledge.repository import Repository
from synapses.knowledge.store import patterns, team
from synapses.knowledge.store import records as stored
from synapses.knowledge.store.model import KNOWLEDGE_KINDS, AgentView, Claim, Located, PlanView, TaskView
from synapses.model.errors import UserError
from synapses.model.graph import MANUAL, MAX_LENGTH, Edge, EdgeKind, Node
from synapses.project.caller import Caller
from synapses.project.project import Project

Lint = tuple[int, str, str, str]
"""line, severity, source, message"""

CO_CHANGE_RESET = "co-change reset"
"""The fact that holds the time before which commits teach nothing."""
_OFFERS_SHOWN = 3


class Knowledge:
    """Safe to use from any thread. Where a method takes the graph, call it while reading."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.database = open_database(project.root)
        self.activity = Activity(self.database)
        self.learner = Learner(self.database)
        self._histories: dict[Repository | None, GitHistory] = {}
        self.coverage = Coverage(project.root)
        self.lint: dict[str, Sequence[Lint]] = {}

    @property
    def problem(self) -> str:
        return self.database.problem

    @property
    def history(self) -> GitHistory:
        """Of the repository that is there now, which may have been made since the server started."""
        self.database.exists()
        repository = self.database.location.repository
        if repository not in self._histories:
            self._histories[repository] = GitHistory(self._project.root, repository)
        return self._histories[repository]

    def notices(self, *, offers: bool = True) -> list[str]:
        """What a working database may lack: trouble with snapshots, and `offers` of those that may be its own."""
        try:
            found = list(map(offer_line, self.database.offers()[:_OFFERS_SHOWN])) if offers else []
        except UserError as error:
            found = [str(error)]
        problems = (self.database.recovery_problem, self.database.snapshot_problem)
        return [] if self.problem else [*filter(None, problems), *found]

    def records_on(self, graph: Graph, node: Node, limit: int = 50) -> list[Located]:
        return records.anchored_to(self.database, graph, [node], KNOWLEDGE_KINDS, limit)

    def records(self, graph: Graph, kinds: Collection[str] = KNOWLEDGE_KINDS, limit: int = 500) -> list[Located]:
        """Newest first."""
        found = self.database.try_read(lambda connection: stored.newest(connection, kinds, limit))
        return records.locate(self.database, graph, found)

    def tasks(self, graph: Graph) -> list[TaskView]:
        """Those that are not done."""
        return tasks.with_places(self.database, graph, tasks.open_tasks(self.database))

    def plans(self, graph: Graph, limit: int = 50) -> list[PlanView]:
        """Those with work left come first, and then the newest. Tasks with no plan are under one whose id is 0."""
        found = self.database.try_read(lambda connection: tasks.view_plans(connection, limit))
        return [plan._replace(tasks=tasks.with_places(self.database, graph, plan.tasks)) for plan in found]

    def has_open_tasks(self) -> bool:
        return bool(self.database.try_read(lambda connection: stored.open_tasks(connection, 1)))

    def claims(self) -> list[Claim]:
        return self.database.try_read(team.live_claims)

    def claims_on(self, node: Node) -> list[Claim]:
        """Those that hold the node, or a part of it."""
        return [claim for claim in self.claims() if shares_code(claim.scope, node.key)]

    def agents(self) -> list[AgentView]:
        return self.activity.agents()

    def manual_edges(self, graph: Graph) -> list[Edge]:
        """The links whose ends both exist in this state of the code. The site of each is its source's name."""
        edges = set()
        for record, places in self.records(graph, ("link",), -1):
            ends = [place.node for place in places if place.node and place.node.kind != "package"]
            if len(ends) == 2 and record.title in records.LINK_KINDS:
                source, target = ends
                length = min(len(source.name.encode()), MAX_LENGTH) if source.parent else 0
                edge = Edge(source.id, EdgeKind[record.title], target.id, source.line, source.column, length, MANUAL)
                edges.add((source.key, target.key, edge))
        return [edge for _, _, edge in sorted(edges)]

    def learned_weights(self, intent: str) -> dict[EdgeKind, float]:
        """What to multiply each edge kind's weight by. A kind that is absent keeps its weight."""
        return self.learner.weights().get(intent, {})

    def changed_with(self, path: str) -> list[Companion]:
        """The files that the same commits usually change, the most frequent first."""
        if not self.history.changed_with(path, 0):
            return []
        since = self.database.try_read(lambda connection: patterns.fact(connection, CO_CHANGE_RESET))
        return self.history.changed_with(path, int(since) if since.isdecimal() else 0)

    def observe(self, graph: Graph, node: Node, intent: str, caller: Caller, shown: Iterable[Node]) -> None:
        """Remembers what an agent was shown, to see later which of it gets edited."""
        self.settle(graph)
        if caller.is_agent:
            self.learner.observe(graph, node, intent, shown, self.history.head_stamp())

    def settle(self, graph: Graph) -> None:
        if self.learner.is_watching:
            self.learner.settle(graph, self.history.head_stamp())

    def record_request(self, caller: Caller, tool: str, arguments: Mapping[str, object]) -> None:
        if not caller.is_agent:
            return
        self.activity.add_request(caller.name, tool, arguments)
        if tool != "get_context" and self.learner.is_watching:
            with suppress(UserError), self._project.reading(check_disk=False, patience=0) as graph:
                self.settle(graph)

    def record_miss(self, text: str, caller: Caller) -> None:
        """Notes a question that found nothing."""
        if caller.is_agent:
            self.activity.add_miss(text)

    def set_lint(self, diagnostics: Mapping[str, Sequence[Lint]]) -> None:
        """Replaces what is known of those paths."""
        self.lint = {path: found for path, found in {**self.lint, **diagnostics}.items() if found}

    def subscribe(self, listener: Callable[[], None]) -> None:
        """The listener is called on any thread after a write or a request, and must only schedule its work."""
        self.database.listeners.append(listener)

    def revision(self) -> object:
        """A value that differs after any process has written."""
        return self.database.revision()

    def close(self) -> None:
        self.database.listeners.clear()
        self.activity.flush()
        self.database.close()


def agent_name(caller: Caller, agent_id: str) -> str:
    require_at_most(MAX_NAME, agent_id, "agent_id")
    return plain_name(agent_id.strip() or caller.name)
