"""`/projects`: lists the daemon's projects, and adds and removes them while it runs."""

import asyncio
import os
from pathlib import Path

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from synapses.languages.catalog import languages
from synapses.model.errors import UserError
from synapses.model.files import true_path
from synapses.project.roots import path_from_text
from synapses.settings.project import project_settings_file
from synapses.workspace.projects import Projects


def project_routes(projects: Projects) -> list[Route]:
    async def respond(request: Request) -> JSONResponse:
        try:
            if request.method == "POST":
                projects.add(_folder_in(request))
            elif request.method == "DELETE":
                if (root := true_path(_folder_in(request))) not in projects.roots:
                    raise UserError(f"The daemon does not serve {root}.")
                await asyncio.to_thread(projects.remove, root)
        except UserError as error:
            return JSONResponse({"error": str(error)}, 400)
        return JSONResponse({"projects": [_described(projects, root) for root in projects.roots]})

    return [Route("/projects", respond, methods=["GET", "POST", "DELETE"])]


def problems_of(root: Path) -> list[str]:
    """What can be seen to be wrong without loading the project."""
    if not os.access(root, os.R_OK | os.X_OK):
        return [f"{root} cannot be read."]
    return list(map(str, project_settings_file(root, language_names=languages).load().problems))


def _folder_in(request: Request) -> Path:
    folder = path_from_text(request.query_params.get("root", ""))
    if not folder.is_absolute():
        raise UserError("Give the project's absolute path, as in /projects?root=/srv/shop.")
    return folder


def _described(projects: Projects, root: Path) -> dict[str, object]:
    state = "missing" if not root.is_dir() else "loaded" if projects.is_loaded(root) else "unloaded"
    return {"name": root.name, "root": str(root), "state": state, "problems": problems_of(root)}
