"""`/projects`: lists the daemon's projects, and adds and removes them while it runs."""

import asyncio
from pathlib import Path

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from synapses.model.errors import UserError
from synapses.workspace.projects import Projects
from synapses.workspace.roots import path_from_text


def project_routes(projects: Projects) -> list[Route]:
    async def respond(request: Request) -> JSONResponse:
        try:
            if request.method == "POST":
                projects.add(_folder_in(request))
            elif request.method == "DELETE":
                if (root := _folder_in(request).resolve()) not in projects.roots:
                    raise UserError(f"The daemon does not serve {root}.")
                await asyncio.to_thread(projects.remove, root)
        except UserError as error:
            return JSONResponse({"error": str(error)}, 400)
        return JSONResponse({"projects": [_described(projects, root) for root in projects.roots]})

    return [Route("/projects", respond, methods=["GET", "POST", "DELETE"])]


def _folder_in(request: Request) -> Path:
    folder = path_from_text(request.query_params.get("root", ""))
    if not folder.is_absolute():
        raise UserError("Give the project's absolute path, as in /projects?root=/srv/shop.")
    return folder


def _described(projects: Projects, root: Path) -> dict[str, str]:
    state = "loaded" if projects.is_loaded(root) else "unloaded"
    return {"name": root.name, "root": str(root), "state": state if root.is_dir() else "missing"}
