"""What the `target` of a question names: one thing, several, or the frames of a stack trace."""

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from synapses.graph.graph import Graph
from synapses.model.errors import UserError
from synapses.model.graph import Node
from synapses.project.caller import Caller
from synapses.query.overload_choice import overload_with_parameters
from synapses.query.targets import TargetNotFound, find_target_among_doubles, line_named, other_overloads
from synapses.render.absent_targets import where_it_is_written
from synapses.render.allowance import Allowance
from synapses.render.text import DEFAULT_CHARACTERS, Page, characters_for, code, counted, listed, shorten
from synapses.workspace.operation import Answer

if TYPE_CHECKING:
    from synapses.query.stack_traces import PlacedFrame
    from synapses.workspace.workspace import Workspace

MAX_TARGETS = 20
MAX_TRACE_LENGTH = 200_000
_DOUBLES_NAMED = 3
_FOR_A_FAILURE = 500
_LEAST_FOR_AN_ANSWER = 300
# A comma inside brackets belongs to a list of parameters or of type arguments.
_BETWEEN_TARGETS = re.compile(r"\n|,(?![^()<>]*[)>])")


class Target(NamedTuple):
    node: Node
    overloads: Sequence[Node] = ()
    doubles: Sequence[Node] = ()
    """Test doubles and built copies that the text could also mean."""
    line: int = 0


class Asked(NamedTuple):
    targets: list[Target]
    failures: Sequence[str] = ()
    """Why each of the other targets was not found."""
    frames: "Sequence[PlacedFrame]" = ()
    """Of a trace, whose innermost frame in the project is the one target."""
    frames_outside: int = 0


def as_text(target: str | Sequence[str]) -> str:
    return (target if isinstance(target, str) else "\n".join(target)).strip()


def allowance_of(workspace: "Workspace", token_budget: int | None) -> Allowance:
    budget = workspace.settings.context.token_budget if token_budget is None else token_budget
    return Allowance(DEFAULT_CHARACTERS) if budget is None else Allowance(characters_for(budget), asked_for=True)


def read_targets(workspace: "Workspace", caller: Caller, graph: Graph, target: str | Sequence[str]) -> Asked:
    """Raises UserError unless at least one is found. What agents look for in vain is recorded."""
    text = as_text(target)
    if len(text) > MAX_TRACE_LENGTH:
        raise UserError(f"The target is longer than {MAX_TRACE_LENGTH:,} characters. Give the end of the trace.")
    parts = list(dict.fromkeys(filter(None, map(str.strip, _BETWEEN_TARGETS.split(text)))))
    if isinstance(target, str) and "\n" in text and " " in text and (trace := _trace(graph, text)):
        return trace
    try:
        whole = _target(graph, text)
        # A list that starts with a slash also reads as one path from another machine.
        if len(parts) < 2 or "," in whole.node.key:
            return Asked([whole])
    except UserError as error:
        if isinstance(target, str) and (trace := _trace(graph, text) if " " in text else None):
            return trace
        if len(parts) < 2:
            if isinstance(error, TargetNotFound):
                workspace.knowledge.record_miss(text, caller)
                raise TargetNotFound(f"{error}{where_it_is_written(graph, text)}") from error
            raise
    if len(parts) > MAX_TARGETS:
        raise UserError(f"There are {len(parts):,} targets, and the limit is {MAX_TARGETS}.")
    targets, failures = [], []
    for part in parts:
        try:
            targets += read_targets(workspace, caller, graph, part).targets
        except UserError as error:
            failures.append(str(error))
    if not targets:
        raise UserError("\n".join(failures))
    return Asked(list({found.node: found for found in targets}.values()), failures)


def answer_each(
    asked: Asked, allowance: Allowance, answer: Callable[[Target, Allowance], Answer], needs: Sequence[int] = ()
) -> Answer:
    """One answer after another. Each gets the room that it `needs`, if all can, and a fair share of what is left."""
    page, answers = Page(allowance.characters), list[Answer]()
    for failure in asked.failures:
        page.add(shorten(failure, min(_FOR_A_FAILURE, page.room // 4)))
    if sum(needs) > page.room or not needs:
        needs = [0] * len(asked.targets)
    for position, target in enumerate(asked.targets):
        waiting = len(asked.targets) - position
        room = needs[position] + (page.room - sum(needs[position:])) // waiting
        if answers and page.room < _LEAST_FOR_AN_ANSWER:
            page.add_shortened(f"Left out: {counted(waiting, 'target')}. Raise token_budget.")
            break
        note = [line for line in _note_on_doubles(target.doubles) if len(line) < room // 4]
        answers.append(answer(target, allowance._replace(characters=room - sum(len(line) + 1 for line in note))))
        page.lines += [answers[-1].markdown, *note]
        page.room -= sum(len(line) + 1 for line in (answers[-1].markdown, *note))
    if len(asked.targets) == 1 and not asked.failures:
        return Answer(page.text(), answers[0].data)
    return Answer(page.text(), {"answers": [each.data for each in answers], "failures": list(asked.failures)})


def _target(graph: Graph, text: str) -> Target:
    node, doubles = find_target_among_doubles(graph, text)
    overloads = other_overloads(graph, node, text)
    if overloads and (chosen := overload_with_parameters([node, *overloads], text)):
        return Target(chosen, (), doubles)
    return Target(node, overloads, doubles, line_named(text))


def _trace(graph: Graph, text: str) -> Asked | None:
    from synapses.query.stack_traces import frames_in, placed_frames

    frames = frames_in(text)
    placed = placed_frames(graph, frames)
    if frames and not placed:
        raise UserError(f"The trace has {counted(len(frames), 'frame')}, and none is in this project.")
    return (
        Asked([Target(placed[0].node, line=placed[0].line)], (), placed, len(frames) - len(placed)) if placed else None
    )


def _note_on_doubles(doubles: Sequence[Node]) -> list[str]:
    return [
        f"Not meant, being in tests or built code: {listed([code(node.key) for node in doubles], _DOUBLES_NAMED)}."
    ] * bool(doubles)
