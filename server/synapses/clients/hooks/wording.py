"""The few lines that a hook hands to the agent."""

from collections.abc import Sequence

from synapses.clients.hooks.outcome import Finding, HookOutcome
from synapses.render.text import counted

_SHOWN_OF_A_KIND = 6
_NOUNS = {"use": "use", "rule": "architecture rule"}


def after_edit(news: Sequence[Finding], outcome: HookOutcome) -> str:
    lines = []
    for kind, noun in _NOUNS.items():
        if found := [finding for finding in news if finding.kind == kind]:
            lines.append(f"Synapses: {counted(len(found), f'newly broken {noun}')}.")
            lines += [f"- {finding.text}" for finding in found[:_SHOWN_OF_A_KIND]]
            if len(found) > _SHOWN_OF_A_KIND:
                lines.append(f"… and {len(found) - _SHOWN_OF_A_KIND} more: `validate` lists them.")
    if lines and (earlier := len(_breaks(outcome.findings)) - len(_breaks(news))):
        lines.append(f"Still broken from before: {earlier}.")
    if problems := [finding.text for finding in news if finding.kind == "problem"]:
        more = f" And {len(problems) - 1} more: `validate` lists them." if problems[1:] else ""
        lines.append(f"Synapses could not check {'all of ' * outcome.was_checked}this edit: {problems[0]}{more}")
    return "\n".join(lines)


def at_start(outcome: HookOutcome) -> str:
    broken = len(_breaks(outcome.findings))
    lines = [outcome.briefing, f"Already broken since the last commit: {broken}; see `validate`." * bool(broken)]
    text = "\n".join(filter(None, lines))
    return text and f"From Synapses (`session_init` has more):\n{text}"


def _breaks(findings: Sequence[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.kind != "problem"]
