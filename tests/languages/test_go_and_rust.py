"""What the pages cannot say of Go and Rust: descriptions of nodes, broken input, and edits."""

import random
from pathlib import Path

import pytest

from support.pages import sections

PAGES = Path(__file__).with_name("pages")
SECTIONS = [
    section for name in ("go", "rust") for page in sorted((PAGES / name).glob("*.md")) for section in sections(page)
]


def described(project, files):
    project.write(files)
    with project.workspace.reading() as graph:
        return {
            node.qualified_name: (node.signature, node.summary, node.exported, node.is_test)
            for node in graph.all_nodes()
        }


def test_go_nodes_have_signature_summary_and_visibility(project):
    source = """// Package a stores users.
package a

// User is a person. More.
type User struct {
	// Name is shown.
	Name string
}

// save writes the user.
func (u *User) save(force bool) error { return nil }
"""
    nodes = described(project, {"a.go": source})
    assert nodes["a.go"][1] == "Package a stores users."
    assert nodes["User"] == ("type User struct", "User is a person.", True, False)
    assert nodes["User.Name"] == ("Name string", "Name is shown.", True, False)
    assert nodes["User.save"] == ("func (u *User) save(force bool) error", "save writes the user.", False, False)


def test_rust_nodes_have_signature_summary_visibility_and_test_marks(project):
    source = """//! Stores users.

/// A person. More.
#[derive(Clone)]
pub struct User { name: String }

impl User {
    /// Writes the user.
    pub(crate) fn save(&self) -> bool { true }
}

#[tokio::test]
async fn saves() {}

#[cfg(test)]
mod checks { fn helper() {} }

#[cfg(not(test))]
fn real() {}
"""
    nodes = described(project, {"src/lib.rs": source})
    assert nodes["src/lib.rs"][1] == "Stores users."
    assert nodes["User"] == ("pub struct User", "A person.", True, False)
    assert nodes["User.save"] == ("pub(crate) fn save(&self) -> bool", "Writes the user.", False, False)
    assert [name for name, node in sorted(nodes.items()) if node[3]] == ["checks", "checks.helper", "saves"]


@pytest.mark.parametrize("seed", range(3))
def test_half_typed_files_are_indexed(project, seed):
    chance = random.Random(seed)
    files = {}
    for number, section in enumerate(SECTIONS):
        for path, code in section.files.items():
            for _ in range(1 + len(code) // 150):
                at = chance.randrange(len(code) + 1)
                code = code[:at] + code[at + chance.randrange(12) :]
            files[f"{number}/{path}"] = code
    project.write(files)
    with project.workspace.reading() as graph:
        assert all(path.endswith("Cargo.toml") for path in graph.skipped)
        assert {path for path in files if path.endswith((".go", ".rs"))} <= set(graph.files)


def test_long_chains_of_variables_do_not_multiply_the_work(project):
    steps = range(80)
    go = "".join(f"v{i + 1} := v{i} + v{i}\n" for i in steps)
    rust = "".join(f"let v{i + 1} = if c {{ v{i}.a }} else {{ v{i}.b }};\n" for i in steps)
    project.write(
        {
            "a.go": f'package a\nimport "x"\nfunc f() {{\nv0 := x.F()\n{go}v80.M()\n}}\n',
            "a.rs": f"fn f() {{\nlet v0 = x::f();\n{rust}v80.m();\n}}\n",
        }
    )
    with project.workspace.reading() as graph:
        assert [graph.loose_ends_in(path)[-1].name for path in ("a.go", "a.rs")] == ["M", "m"]
