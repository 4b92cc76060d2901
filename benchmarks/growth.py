"""Whether CPU time grows in step with the number of files, in the shapes of code where it could grow faster.

    python benchmarks/growth.py [FILES [SHAPE ...]]

Each shape is generated with FILES files (default 400) and with four times as many. Start-up, as measured on the same
shape with one file, is left out of the last column, since it would hide the growth.
"""

import resource
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from harness import SYNAPSES, Project, scratch_folder

Files = Iterator[tuple[str, str]]


def barrel(count: int) -> Files:
    yield "lib/index.ts", "".join(f'export * from "./module{n}";\n' for n in range(count))
    for n in range(count):
        yield f"lib/module{n}.ts", f"export function work{n}(): number {{ return {n}; }}\n"
        yield f"app/user{n}.ts", f'import {{ work{n} }} from "../lib";\nexport const result{n} = work{n}();\n'


def namesakes(count: int) -> Files:
    for n in range(count):
        text = f"class Job{n}:\n    def run(self):\n        pass\n\ndef start{n}(job):\n    job.run()\n"
        yield f"part{n // 20}/job{n}.py", text


def go_interfaces(count: int) -> Files:
    yield "go.mod", "module example.com/shapes\n"
    for n in range(count):
        text = f"package part{n // 20}\ntype Store{n} interface {{ Close() error; Load{n}() int }}\n"
        text += f"type Disk{n} struct{{}}\nfunc (Disk{n}) Close() error {{ return nil }}\n"
        yield f"part{n // 20}/store{n}.go", f"{text}func (Disk{n}) Load{n}() int {{ return 0 }}\n"


def java_overloads(count: int) -> Files:
    overloads = "".join(f"  void visit(Node{n} node) {{}}\n" for n in range(count))
    yield "tree/Visitor.java", f"package tree;\nclass Visitor {{\n{overloads}}}\n"
    for n in range(count):
        yield f"tree/Node{n}.java", f"package tree;\nclass Node{n} {{ void accept(Visitor v) {{ v.visit(this); }} }}\n"


def reopened_module(count: int) -> Files:
    for n in range(count):
        text = f"module Shop\n  class Part{n}\n    def build\n      Part{n // 2}.new.build\n    end\n  end\nend\n"
        yield f"lib/shop/part{n}.rb", text


class Shape(NamedTuple):
    files: Callable[[int], Files]
    command: tuple[str, ...] = ("index",)


SHAPES = {
    "barrel": Shape(barrel),
    "go-interfaces": Shape(go_interfaces),
    "java-overloads": Shape(java_overloads),
    "reopened-module": Shape(reopened_module),
    "namesakes-export": Shape(namesakes, ("export",)),
    "namesakes-graphml": Shape(namesakes, ("export", "--format", "graphml")),
}


def write(files: Files, root: Path) -> None:
    for path, text in files:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)


def cpu_seconds(shape: Shape, count: int) -> float:
    with scratch_folder() as scratch:
        root = scratch / "project"
        write(shape.files(count), root)
        Project(root).commit()
        if shape.command != ("index",):
            subprocess.run([SYNAPSES, "index"], cwd=root, check=True, stdout=subprocess.DEVNULL)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([SYNAPSES, *shape.command], cwd=root, check=True, stdout=subprocess.DEVNULL)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(count: int, names: list[str]) -> None:
    print(f"| Shape | CPU s at {count} | At {4 * count} | Growth | Without start-up |\n|---|---|---|---|---|")
    for name in names:
        start, small, large = (cpu_seconds(SHAPES[name], size) for size in (1, count, 4 * count))
        net = f"{(large - start) / (small - start):.1f}" if small - start > 0.1 else "too quick to tell"
        print(f"| {name} | {small:.2f} | {large:.2f} | {large / small:.1f} | {net} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 400, sys.argv[2:] or list(SHAPES))
