import pytest


@pytest.mark.parametrize(
    ("name", "text", "keys"),
    [
        (
            "pip.ini",
            "[g]\nurl =\n    https://u:CANARY@x/?a=1\n\n    CANARY==\n  [CANARY]\nnext = 1\n",
            ["g", "url", "next"],
        ),
        ("a.cfg", "[g]\nurl: https://u:CANARY@x/?a=1\nb = x\\\nCANARY=1\n", ["g", "url", "b"]),
        ("php.ini", '[g]\n  a = "x\nCANARY==\n"\n  b = 1\n', ["g", "a", "b"]),
        ("a.properties", "a = \\\n  CANARY=x\\\n  #CANARY\\ \n CANARY:y\nb=C:\\\\\nc=1\n", ["a", "b", "c"]),
        (".env.sh", "export TOKEN=CANARY\n", None),
    ],
)
def test_no_part_of_a_value_is_taken_for_a_key(project, synapses_home, name, text, keys):
    with project.write({name: text.encode()}).workspace.reading() as graph:
        assert ([node.name for node in graph.nodes_in(name)[1:]] if name in graph.files else None) == keys
    assert not any(b"canary" in file.read_bytes().lower() for file in synapses_home.rglob("*") if file.is_file())


def test_a_secret_constant_shows_only_in_its_own_source(project):
    python = """
        API_TOKEN = "CANARY"
        SECRET_KEY = env("SECRET_KEY", "CANARY")
        DATABASE = "postgres://me:CANARY@db/x"
        TOKEN_URL = "/login"

        def connect(user="me", password='CANARY'): ...

        def use():
            return connect(API_TOKEN + SECRET_KEY + DATABASE + TOKEN_URL)
    """
    project.write({"a.py": python, "b.ts": "export const apiKey: string = `CANARY`;\n"})
    project.write(
        {"c.rs": 'const DB_PASSWORD: &\'static str = "CANARY";\n', "d.go": 'package d\nvar secret = "CANARY"\n'}
    )
    commands = (
        "context use",
        "context use --intent add",
        "context . --intent plan",
        "search token",
        "search API_TOKEN",
        "export",
    )
    said = "".join(project.run(*command.split()).stdout for command in commands)
    assert ("CANARY" in said, "API_TOKEN = …" in said, '"/login"' in said, 'user="me"' in said) == (
        False,
        True,
        True,
        True,
    )
    assert "CANARY" in project.run("context", "API_TOKEN").stdout
