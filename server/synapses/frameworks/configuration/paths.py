"""The properties of a JVM application that are part of its routes' paths."""

import re

from synapses.frameworks.configuration.keys import keys_in
from synapses.frameworks.engine.uses import Use

PLACEHOLDER = re.compile(r"\\?\$\{([^{}:]*)(?::([^{}]*))?\}")
_PATH = re.compile(r"/[\w./{}-]*")


def module_of(use: Use) -> str:
    """The folder of the file's Maven or Gradle module, with its slash."""
    folder, found, _ = f"/{use.source.path}".partition("/src/main/")
    folder = folder if found else folder.rpartition("/src/")[0]
    return f"{folder}/"[1:]


def path_property(use: Use, *names: str) -> str:
    """The value of one of these in the module's default profile, but only if it is a path."""
    for extension in ("properties", "yml", "yaml"):
        path = f"{module_of(use)}src/main/resources/application.{extension}"
        source = use.code.source(path) if use.code.file(path) else None
        for key in keys_in(source, ".") if source else ():
            if key.name in names and _PATH.fullmatch(value := PLACEHOLDER.sub(r"\2", key.value.strip("\"'"))):
                return value.rstrip("/")
    return ""


def context_path(use: Use) -> str:
    """What the server puts before all of the application's paths."""
    names = "server.servlet.context-path", "server.servlet.contextPath", "spring.webflux.base-path"
    return path_property(use, *names, "quarkus.http.root-path")
