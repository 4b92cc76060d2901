import pytest

from synapses.rules.operations.broken_uses import broken_in_working_tree

FILES = {
    "api.py": """
        from fastapi import FastAPI

        app = FastAPI()

        @app.get("/api/articles/{slug}")
        def article(slug): ...

        @app.post("/api/login")
        def login(): ...
    """,
    "web/client.ts": """
        export const read = (slug: string) => fetch(`/api/articles/${slug}`);
        export const other = () => fetch("/api/never-served");
        export const elsewhere = () => fetch("https://example.org/api/login", { method: "POST" });
    """,
    "site/manage.py": 'import os\nos.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings")\n',
    "site/settings.py": 'import os\nDEBUG = os.getenv("DEBUG")\n',
    "site/views.py": 'import os\nfrom django.conf import settings\nprint(settings.DEBUG)\nos.getenv("DEBUG")\n',
    "test_api.py": """
        from fastapi.testclient import TestClient
        from api import app

        client = TestClient(app)

        def test_login():
            response = client.post("/api/login")
            assert response.status_code == 200
    """,
}
LOGIN = '@app.post("/api/login")\ndef login(): ...'


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        (
            [("api.py", "articles", "posts")],
            ["web/client.ts:1 the route GET /api/articles/{slug} is now GET /api/posts/{slug}"],
        ),
        ([("api.py", LOGIN, "")], ["test_api.py:7 the route POST /api/login was removed"]),
        ([("api.py", LOGIN, ""), ("test_api.py", "200", "404")], []),
        ([("api.py", "articles", "posts"), ("web/client.ts", "articles", "posts")], []),
        ([("api.py", "{slug}", "{name}")], []),
        ([("site/settings.py", "import os\n")], []),
    ],
)
def test_what_is_reported(codebase, edits, expected):
    assert codebase.broken_by(*edits) == expected


def test_a_route_that_goes_after_other_edits(project):
    project.write(FILES).commit()
    text = (project.root / "api.py").read_text()
    for content, expected in ((f"{text}# note\n", []), (text.replace("articles", "posts"), ["web/client.ts"])):
        project.write({"api.py": content})
        with project.workspace.reading() as graph:
            assert [use.file for use in broken_in_working_tree(project.workspace, graph)] == expected
