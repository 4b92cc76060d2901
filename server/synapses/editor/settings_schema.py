"""The schema from which an editor completes synapses.json. Mistakes are left to the server, which words them better."""

from synapses.schema.json_schema import editor_schema
from synapses.settings.project import ProjectSettings


def completion_schema() -> object:
    return _for_completion(editor_schema(ProjectSettings))


def _for_completion(schema: object) -> object:
    if isinstance(schema, list):
        return list(map(_for_completion, schema))
    if not isinstance(schema, dict):
        return schema
    kept = {
        key: _for_completion(value)
        for key, value in schema.items()
        if (key, value) != ("additionalProperties", False) and not (key == "required" and isinstance(value, list))
    }
    # For a key with a choice of types, VS Code would insert neither a colon nor a value.
    return kept | {"defaultSnippets": [{"body": "$1"}]} if "anyOf" in kept and "default" not in kept else kept
