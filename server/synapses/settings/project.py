"""synapses.json. It comes with the code, so it is not trusted: it can name no command, URL or outside path."""

from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from synapses.schema.declarations import NO_ENTRIES, Between, Mistake, suggestion
from synapses.settings.file import SettingsFile
from synapses.settings.patterns import Pattern
from synapses.settings.rules import CheckedRule, WeightedEdgeType, check_rules

PROJECT_SETTINGS_NAME = "synapses.json"

Intent = Literal["modify", "debug", "review", "add", "plan", "understand"]
EdgeWeights = Mapping[WeightedEdgeType, Annotated[float, Between(0, 10)]]


class ContextSettings(NamedTuple):
    """None leaves the choice to the intent."""

    decay: Annotated[float | None, "How much relevance is left after each hop.", Between(0.01, 1)] = None
    depth: Annotated[int | None, "How many hops to follow.", Between(1, 10)] = None
    token_budget: Annotated[int | None, "The size of an answer when none is asked for.", Between(100, 100_000)] = None
    weights: Annotated[Mapping[Intent, EdgeWeights], "For each intent, the weight of each kind of edge."] = NO_ENTRIES


class ProjectSettings(NamedTuple):
    exclude: Annotated[tuple[Pattern, ...], "Files to leave out of the graph, as gitignore patterns."] = ()
    include: Annotated[tuple[Pattern, ...], "Files to index even though git or `exclude` leaves them out."] = ()
    languages: Annotated[Mapping[Pattern, str], "File patterns and their languages. The last match wins."] = NO_ENTRIES
    entry_points: Annotated[
        tuple[str, ...], "Code that runs though nothing here uses it: `jobs/**`, or `app/hooks.py::on_*`."
    ] = ()
    context: Annotated[ContextSettings, "How get_context chooses code."] = ContextSettings()
    rules: Annotated[tuple[CheckedRule, ...], "Architecture rules.", check_rules] = ()

    @staticmethod
    def misplaced(key: str) -> str:
        is_users = key in ("brain", "federation", "docs")
        return "A project cannot set this: it belongs in your own settings.json." if is_users else ""


def project_settings_file(root: Path, language_names: Callable[[], Collection[str]]) -> SettingsFile[ProjectSettings]:
    def check_languages(settings: ProjectSettings) -> Iterator[Mistake]:
        for pattern, name in settings.languages.items():
            if name not in language_names():
                yield Mistake(
                    ("languages", pattern), f'Unknown language "{name}". {suggestion(name, language_names())}'
                )

    return SettingsFile(
        root / PROJECT_SETTINGS_NAME, ProjectSettings, name=PROJECT_SETTINGS_NAME, check=check_languages
    )
