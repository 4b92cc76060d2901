"""Past a few wildcards, interfaces or namesakes, indexes narrow the search. The answers stay the same."""

import json


def targets(project, kind, source):
    rows = map(json.loads, project.run("export", check=True).stdout.splitlines())
    return [row["to"] for row in rows if row["kind"] == kind and row.get("from") == source]


def test_a_long_barrel_follows_a_name_that_an_earlier_module_gains(project):
    project.write({f"m{n}.ts": f"export function work{n}() {{}}\n" for n in range(12)})
    project.write({"all.ts": "".join(f'export * from "./m{n}";\n' for n in range(12))})
    project.write({"use.ts": 'import { work9, deep } from "./all";\nexport function f() { work9(); deep(); }\n'})
    project.write({"deep.ts": "export function deep() {}\n"})
    assert targets(project, "CALLS", "use.ts::f") == ["m9.ts::work9"]
    project.write({"m2.ts": "export function work9() {}\n"})
    assert targets(project, "CALLS", "use.ts::f") == ["m2.ts::work9"]
    project.write({"m3.ts": 'export function work3() {}\nexport * from "./deep";\n'})
    assert targets(project, "CALLS", "use.ts::f") == ["m2.ts::work9", "deep.ts::deep"]


def test_a_type_finds_its_interface_among_many_that_share_a_method(project):
    project.write({f"s{n}.go": f"package p\ntype S{n} interface {{ Close(); Load{n}() }}\n" for n in range(12)})
    project.write({"d.go": "package p\ntype D struct{}\nfunc (D) Close() {}\nfunc (D) Load7() {}\n"})
    assert targets(project, "IMPLEMENTS", "d.go::D") == ["s7.go::S7"]
    project.write({"s1.go": "package p\ntype S1 interface { Close(); Load7() }\n"})
    assert targets(project, "IMPLEMENTS", "d.go::D") == ["s1.go::S1", "s7.go::S7"]


def test_a_call_finds_its_overload_among_many(project):
    overloads = "".join(f"void visit(N{n} node) {{}}\n" for n in range(20))
    project.write({"V.java": f"class V {{\n{overloads}}}\n" + "".join(f"class N{n} {{}}\n" for n in range(20))})
    project.write({"U.java": "class U extends N2 { void f(V v, N7 n) {\nv.visit(n);\nv.visit(this);\n} }\n"})
    assert targets(project, "CALLS", "U.java::U.f") == ["V.java::V.visit#8", "V.java::V.visit#3"]


def test_the_export_picks_the_nearest_of_many_namesakes(project):
    job = "class Job:\n    def run(self): pass\n"
    project.write({f"{folder}/m{n}.py": job for folder in ("a", "b", "b/c") for n in range(4)})
    project.write({"b/c/use.py": "def f(job):\n    job.run()\n"})
    nearest = [*(f"b/c/m{n}.py::Job.run" for n in range(4)), "b/m0.py::Job.run"]
    assert targets(project, "CALLS", "b/c/use.py::f") == nearest
