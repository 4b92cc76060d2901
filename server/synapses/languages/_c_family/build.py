"""What a compiler would see from a file: which headers it includes, and which branches of each `#if`."""

import re
from posixpath import normpath
from typing import NamedTuple

from synapses.languages._c_family import forms
from synapses.languages._c_family.compile_commands import COMMANDS_KEY, CompileCommands
from synapses.languages._c_family.conditions import holds
from synapses.languages._c_family.forms import CONDITIONAL, MACRO, SourceData
from synapses.languages._c_family.platforms import conditions_of_path, predefined_macros
from synapses.languages._c_family.preprocessing import Conditions, negated
from synapses.model.facts import namespace_key
from synapses.resolve.program import Program
from synapses.resolve.symbols import File, Symbol
from synapses.resolve.table_dialect import file_ending_in

_CPP_VERSION = 201703
_FOUND_BY_CONFIGURE = re.compile(r"(?:^|_)(?:HAVE|HAS)_|^CONFIG_|_POSIX$")
_SIMPLE_CONDITION = re.compile(r"(!?)(?:defined\()?(\w+)\)?")
_MAX_HEADERS = 200


class Options(NamedTuple):
    include_folders: tuple[str, ...] = ()
    macros: tuple[tuple[str, int | None], ...] = ()


class Reach(NamedTuple):
    """The files that one includes, at any depth."""

    files: frozenset[File]
    is_whole: bool
    """False if there are more, or if the file is a header, which may count on what was included before it."""


class Build:
    def __init__(self, program: Program, family: str, is_cpp: bool) -> None:
        self._program = program
        self._memo = program.memo
        self._family = family
        self._is_cpp = is_cpp

    def included_file(self, path: str, includer: File) -> File | None:
        program = self._program
        options = self.options(includer)
        folders = (includer.folder or ".", *(options.include_folders if options else ()))
        found = program.first_file(normpath(f"{folder}/{path}") for folder in folders)
        return found or self._memo.get(self._ending_in, normpath(path), includer.folder)

    def includes(self, file: File) -> tuple[File, ...]:
        return self._memo.get(self._includes, file)

    def reach(self, file: File) -> Reach:
        return self._memo.get(self._reach, file)

    def options(self, file: File) -> Options | None:
        """None for a file that no compile command builds."""
        return self._memo.get(self._options, file) if self._program.published(COMMANDS_KEY) else None

    def conditions(self, symbol: Symbol) -> Conditions:
        data = self._program.data(symbol.file, SourceData) if symbol.flags & CONDITIONAL else None
        return data.conditions.get(symbol.id, ()) if data else ()

    def is_active(self, symbol: Symbol, user: File, assumed: Conditions = ()) -> bool:
        """Whether the definition is built together with code in `user` that stands under the `assumed` conditions."""
        if not symbol.flags & CONDITIONAL:
            return True
        own = self.options(symbol.file)
        if own is not None:
            assumed += conditions_of_path(symbol.file.path, is_header=False)
        options = own or self.options(user) or Options()
        return self._memo.get(self._is_active, symbol, options, assumed) or False

    def _is_active(self, symbol: Symbol, options: Options, assumed: Conditions) -> bool:
        simple = filter(None, map(_SIMPLE_CONDITION.fullmatch, assumed))
        given = predefined_macros(dict(options.macros) | {match[2]: None if match[1] else 1 for match in simple})

        def value_of(name: str) -> int | None:
            return given[name] if name in given else self._macro_value(name, symbol, options)

        return all(
            condition in assumed or (negated(condition) not in assumed and holds(condition, value_of))
            for condition in reversed(self.conditions(symbol))
        )

    def _macro_value(self, name: str, asker: Symbol, options: Options) -> int | None:
        if name == "__cplusplus":
            return _CPP_VERSION if self._is_cpp else None
        own = self._program.members(asker.file.root, name) or ()
        for macro in (*own, *self._program.published(namespace_key(self._family, "", name))):
            is_macro = macro.flags & MACRO and macro.name != asker.name
            if is_macro and (not macro.flags & CONDITIONAL or self._memo.get(self._is_active, macro, options, ())):
                (number,) = forms.NUMBER.operands(macro.value) or (1,)
                return number
        return 1 if _FOUND_BY_CONFIGURE.search(name) else None

    def _ending_in(self, tail: str, folder: str) -> File | None:
        return file_ending_in(self._program, self._family, tail, folder)

    def _includes(self, file: File) -> tuple[File, ...]:
        data = self._program.data(file, SourceData)
        found = tuple(filter(None, (self.included_file(path, file) for path in (data.includes if data else ()))))
        self._memo.flatten()
        return found

    def _reach(self, file: File) -> Reach:
        found, queue = {file}, [file]
        for one in queue:
            if len(found) > _MAX_HEADERS:
                return Reach(frozenset(found), False)
            fresh = [header for header in self.includes(one) if header not in found]
            found.update(fresh)
            queue += fresh
        return Reach(frozenset(found), not forms.is_header(file.path))

    def _options(self, file: File) -> Options | None:
        for manifest in self._program.published(COMMANDS_KEY):
            commands = self._program.data(manifest.file, CompileCommands)
            entries = commands.files.get(file.path.rpartition("/")[2], ()) if commands else ()
            fitting = [(path, position) for path, position in entries if f"/{path}".endswith(f"/{file.path}")]
            if commands and fitting:
                path, position = min(fitting, key=lambda entry: len(entry[0]))
                folders, macros = commands.options[position]
                root = path.removesuffix(file.path)
                inside = (f"{folder}/".removeprefix(root) or "." for folder in folders if f"{folder}/".startswith(root))
                return Options(tuple(inside), macros)
        return None
