"""Loads the MCP SDK, which is the larger part of an HTTP server's start-up."""

from importlib import import_module


def load_sdk() -> None:
    """Call it before importing a module that imports `mcp`."""
    from pydantic import BaseModel

    # The SDK defines hundreds of models, of which a server uses a dozen. This builds each on first use.
    BaseModel.model_config["defer_build"] = True
    try:
        import_module("mcp.server.lowlevel")
    finally:
        BaseModel.model_config.pop("defer_build", None)
