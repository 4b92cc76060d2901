"""Edits to routes, prefixes and requests, on disk and in buffers, give the wiring of a fresh graph."""

import os
import random
from pathlib import Path

import pytest

from support.mutations import check_random_edits
from support.pages import sections
from synapses.index import scanning

PAGES = sorted(Path(__file__).with_name("pages").glob("*.md"))
SEEDS = int(os.environ.get("SYNAPSES_TEST_SEEDS", "2"))

APPLICATION = {
    "config.py": "ROOT = '/v1'\n",
    "api.py": """
        from fastapi import APIRouter
        router = APIRouter()

        @router.get("/pets")
        def pets(): ...
    """,
    "main.py": """
        from fastapi import FastAPI
        from api import router
        from config import ROOT
        FastAPI().include_router(router, prefix=ROOT)
    """,
    "web/http.js": "export const call = (path) => fetch('/v1' + path)\n",
    "web/pets.js": "import { call } from './http'\nexport const load = () => call('/pets')\n",
}


def wiring(project):
    with project.workspace.reading() as graph:
        return {
            node.name: sorted(graph.node(edge.source).name for edge in graph.incoming(node.id) if not edge.possible)
            for node in graph.wired_nodes
        }


@pytest.mark.parametrize("seed", range(3 * SEEDS))
def test_random_edits(project, tmp_path, seed):
    chance = random.Random(seed)
    suitable = [section for page in PAGES for section in sections(page) if len(section.files) > 2]
    check_random_edits(project, tmp_path, chance.choice(suitable).files, chance)


def test_a_prefix_in_another_file_renames_the_route(project):
    project.write(APPLICATION)
    assert wiring(project) == {"GET /v1/pets": ["load"]}
    project.write({"config.py": "ROOT = '/v2'\n"})
    assert wiring(project) == {"GET /v2/pets": []}
    project.workspace.index.set_buffer("web/http.js", "export const call = (path) => fetch('/v2' + path)\n")
    assert wiring(project) == {"GET /v2/pets": ["load"]}
    project.workspace.index.set_buffer("config.py", "ROOT = '/v3'\n")
    assert wiring(project) == {"GET /v3/pets": []}
    project.workspace.index.drop_buffer("config.py")
    assert wiring(project) == {"GET /v2/pets": ["load"]}


def test_a_new_caller_of_a_wrapper_is_a_sender(project):
    project.write(APPLICATION)
    wiring(project)
    project.write({"web/more.js": "import { call } from './http'\nexport const again = () => call('/pets')\n"})
    assert wiring(project) == {"GET /v1/pets": ["again", "load"]}
    project.write({"web/pets.js": None})
    assert wiring(project) == {"GET /v1/pets": ["again"]}


def test_the_first_framework_wakes_the_files_that_wait_for_one(project):
    project.write({path: text for path, text in APPLICATION.items() if path.startswith("web/")})
    assert wiring(project) == {}
    project.write({path: text for path, text in APPLICATION.items() if not path.startswith("web/")})
    assert wiring(project) == {"GET /v1/pets": ["load"]}
    project.write({"api.py": None, "main.py": None})
    assert wiring(project) == {}


def test_workers_give_what_one_process_gives(project):
    callers = {f"web/page{n}.js": f"export const page{n} = () => fetch('/v1/pets')\n" for n in range(130)}
    project.write(APPLICATION | callers)
    assert wiring(project) == {"GET /v1/pets": sorted(["load", *(f"page{n}" for n in range(130))])}


def test_a_file_that_changes_between_its_parse_and_its_scan_is_scanned_again(project, monkeypatch):
    project.write(APPLICATION)
    with monkeypatch.context() as patch:
        patch.setattr(scanning, "decode", lambda data: "changed, and changed back before the next look")
        assert wiring(project) == {}
    assert wiring(project) == {"GET /v1/pets": ["load"]}


def test_a_router_that_another_file_puts_in_a_field_gives_its_prefix(project):
    start = 'package main\nimport "github.com/gin-gonic/gin"\n'
    routes = start + 'type Server struct{ api *gin.RouterGroup }\nfunc (s *Server) add() { s.api.GET("/pets", nil) }\n'
    project.write({"routes.go": routes})
    assert wiring(project) == {"GET /pets": []}
    project.write({"main.go": start + 'func main() { _ = Server{api: gin.New().Group("/v1")} }\n'})
    assert wiring(project) == {"GET /v1/pets": []}
