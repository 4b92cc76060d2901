"""The user's own settings.json: everything that a project must not be able to set."""

import os
import re
from typing import Annotated, Literal, NamedTuple

from synapses.model.folders import settings_file
from synapses.schema.declarations import Invalid
from synapses.settings.file import SettingsFile

IntelligenceMode = Literal["optimal", "standard", "full"]


def _check_url(url: str) -> str:
    if not re.fullmatch(r"https?://[^\s/]+\S*", url):
        raise Invalid("Expected an address that starts with http:// or https://.")
    return url


def _check_folder(folder: str) -> str:
    folder = os.path.expanduser(folder)
    if not os.path.isabs(folder) or "\0" in folder:
        raise Invalid("Expected the full path of a folder, or one that starts with ~.")
    return folder


class BrainSettings(NamedTuple):
    enabled: Annotated[bool, "Let a local model add summaries, explanations and semantic search."] = False
    ollama_url: Annotated[str, "Where Ollama listens.", _check_url] = "http://127.0.0.1:11434"
    intelligence_mode: Annotated[IntelligenceMode, "Chooses the models, and how much they do."] = "optimal"
    model: Annotated[str, "The model that writes. Default: that of the mode."] = ""
    embedding_model: Annotated[str, "The model for semantic search. Default: that of the mode."] = ""
    allowed_cloud_models: Annotated[tuple[str, ...], "Models that may be sent code although they run elsewhere."] = ()


class DocsSettings(NamedTuple):
    allowed_hosts: Annotated[tuple[str, ...], "Hosts that lookup_docs may fetch although they are not public."] = ()


class UserSettings(NamedTuple):
    brain: Annotated[BrainSettings, "The local model."] = BrainSettings()
    federation: Annotated[
        tuple[tuple[Annotated[str, _check_folder], ...], ...], "Groups of folders whose projects are linked."
    ] = ()
    docs: Annotated[DocsSettings, "Documentation look-up."] = DocsSettings()


def user_settings_file() -> SettingsFile[UserSettings]:
    return SettingsFile(settings_file(), UserSettings, trusted=True)
