"""Lets `synapses hook` use the graph that an editor or the daemon already has."""

import asyncio
from pathlib import Path

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from synapses.clients.hooks.findings import outcome_of
from synapses.clients.hooks.outcome import HOOK_PATH, HookOutcome, HookQuestion
from synapses.model.errors import UserError
from synapses.workspace.projects import Projects


def hook_route(projects: Projects) -> Route:
    def answer(question: HookQuestion) -> HookOutcome:
        with projects.using(Path(question["root"])) as workspace:
            return outcome_of(workspace, question)

    async def respond(request: Request) -> JSONResponse:
        try:
            return JSONResponse((await asyncio.to_thread(answer, await request.json()))._asdict())
        except UserError as error:
            return JSONResponse({"error": str(error)}, 400)

    return Route(HOOK_PATH, respond, methods=["POST"])
