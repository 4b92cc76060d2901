import json

SERVER = """
    const app = require("express")();
    function signedIn() {}
    function pay() {}
    app.post("/orders/:id", signedIn, pay);
    app.get("/health", () => {});
"""


def test_each_route_has_its_handler_or_its_own_place(project):
    project.write({"server.js": SERVER, "server.test.js": SERVER.replace("orders", "samples")})
    done = project.run("routes")
    assert [line.split() for line in done.stdout.splitlines()] == [
        ["GET", "/health", "server.js:5"],
        ["POST", "/orders/{id}", "pay", "server.js:3"],
    ]
    assert "Tests declare 2 more" in done.stderr
    assert json.loads(project.run("routes", "--json").stdout)[1] == {
        "name": "POST /orders/{id}",
        "method": "POST",
        "path": "/orders/{id}",
        "file": "server.js",
        "line": 4,
        "handlers": [{"name": "pay", "file": "server.js", "line": 3}],
        "guards": ["signedIn"],
    }


def test_no_routes_says_what_was_looked_for(project):
    done = project.write({"sums.py": "def add(): ..."}).run("routes")
    assert (done.returncode, done.stdout) == (0, "")
    assert "FastAPI" in done.stderr


def test_a_source_file_that_was_skipped_may_hold_routes(project):
    done = project.write({"urls.py": b"\0"}).run("routes")
    assert "There may be more" in done.stderr and "urls.py: binary" in done.stderr


def test_routes_that_loops_multiply_are_all_listed_or_have_holes(project):
    def paths(outer, inner):
        code = f"""
            const express = require("express"), app = express(), pages = express.Router();
            pages.get("/about", () => {{}});
            for (const language of {[f"l{n}" for n in range(outer)]})
              for (const shop of {[f"s{n}" for n in range(inner)]}) app.use(`/${{language}}/${{shop}}`, pages);
            """
        return {route["path"] for route in json.loads(project.write({"a.js": code}).run("routes", "--json").stdout)}

    assert paths(20, 3) == {f"/l{language}/s{shop}/about" for language in range(20) for shop in range(3)}
    assert paths(20, 20) == {"/{}/{}/about"}


def test_a_route_with_too_many_mounts_says_that_it_has_more_prefixes(project):
    code = f"""
        const express = require("express"), app = express(), shops = express.Router(), pages = express.Router();
        const names = {[f"n{n}" for n in range(30)]};
        pages.get("/about", () => {{}});
        for (const name of names) shops.use(`/${{name}}`, pages);
        for (const name of names) app.use(`/${{name}}`, shops);
        """
    routes = json.loads(project.write({"a.js": code}).run("routes", "--json").stdout)
    assert (len(routes), routes[-1]["path"]) == (501, "/{prefix}/about")
