"""RSpec, Rails' runner and Minitest."""

from collections.abc import Iterator, Sequence

from synapses.model.graph import Node
from synapses.query.runners.command import Command, TestProject, any_of, as_pattern, by_file, grouped, path_from


def commands(project: TestProject, tests: Sequence[Node]) -> Iterator[Command]:
    def kind_and_folder(test: Node) -> tuple[bool, str]:
        return test.file.endswith("_spec.rb"), project.folder_with(test.file, "Gemfile")

    for (is_spec, folder), chosen in grouped(tests, kind_and_folder).items():
        bundle = ("bundle", "exec") if any(project.files_above(chosen[0].file, "Gemfile")) else ()
        files = {
            path_from(folder, path): [] if project.is_whole_file(own) else own for path, own in by_file(chosen).items()
        }
        places = ["".join([file, *(f":{test.line}" for test in own)]) for file, own in files.items()]
        if is_spec:
            yield Command("rspec", folder, (*bundle, "rspec", *places))
        elif project.text(f"{folder}/bin/rails".lstrip("/")):
            yield Command("rails", folder, ("bin/rails", "test", *places))
        else:
            for file, own in files.items():
                # A test that is declared with a title is named after it.
                names = any_of(as_pattern(test.name).replace(" ", "[ _]") for test in own)
                selection = ("--name", f"/{names}$/") if own else ()
                yield Command("minitest", folder, (*bundle, "ruby", "-Ilib", "-Itest", file, *selection))
