"""Resolves one site again, and records each step. Indexing uses the plain resolver, and so pays nothing for this."""

from collections.abc import Sequence
from typing import NamedTuple

from synapses.model.facts import Site
from synapses.model.faults import Fault
from synapses.model.forms import Call, Expr
from synapses.resolve.linker import Linker
from synapses.resolve.notation import described, located, written
from synapses.resolve.overloads import Overloads
from synapses.resolve.program import Program
from synapses.resolve.resolver import Resolver
from synapses.resolve.symbols import VALUE, Symbol
from synapses.resolve.values import MaybeValue, Named


class Step(NamedTuple):
    """A question that the resolver asked, and its answer."""

    question: str
    answer: str
    file: str
    """Where the question's expression is written."""
    steps: "list[Step]"
    """What it took to answer."""


class Trace(NamedTuple):
    expression: str
    """Empty for the site that a type has at its own name, for the interfaces that it satisfies without saying so."""
    steps: list[Step]
    faults: list[Fault]


def trace_site(program: Program, file_id: int, site: Site) -> Trace:
    """`program` must be unused, because an answer that it remembers takes no steps."""
    linker = _TracingLinker(program)
    resolution = linker.link(file_id, [site])
    _, expr, _, _ = site
    return Trace(
        written(expr, program.load(file_id)) if expr else "",
        linker.tracer.steps,
        [Fault(*fault) for fault in resolution.faults],
    )


class _TracingLinker(Linker):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._resolver = self.tracer = _TracingResolver(program)


class _TracingResolver(Resolver):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.overloads = _TracingOverloads(self)
        self.steps: list[Step] = []
        """The steps so far of the question that is being answered."""
        self._recorded: set[tuple[str, str, str]] = set()

    def meaning(self, expr: Expr, scope: Symbol, role: int = VALUE) -> MaybeValue:
        outer, self.steps = self.steps, []
        answer = "Synapses failed here"
        try:
            value = super().meaning(expr, scope, role)
            answer = described(value)
            return value
        finally:
            inner, self.steps = self.steps, outer
            if expr:
                self.record(Step(written(expr, scope.file), answer, scope.file.path, inner), scope)

    def record(self, step: Step, scope: Symbol) -> None:
        """Leaves out repeats, and the inside of a language's library file, which the reader cannot open."""
        key = step.question, step.answer, step.file
        if scope.file.is_library or key in self._recorded:
            self.steps += step.steps
        else:
            self._recorded.add(key)
            self.steps.append(step)


class _TracingOverloads(Overloads):
    def __init__(self, resolver: _TracingResolver) -> None:
        super().__init__(resolver)
        self._record = resolver.record

    def choose(self, callee: Named, call: Call, scope: Symbol) -> Sequence[Symbol]:
        chosen = super().choose(callee, call, scope)
        if len(callee.symbols) > 1 or not chosen:
            question = f"which of {len(callee.symbols)} named {callee.symbols[0].name} fits the arguments"
            self._record(
                Step(question, " or ".join(map(_with_parameters, chosen)) or "none", scope.file.path, []), scope
            )
        return chosen


def _with_parameters(function: Symbol) -> str:
    return f"{located(function)}({', '.join(name for name, _, _ in function.parameters)})"
