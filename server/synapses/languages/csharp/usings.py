"""Which namespaces code sees through `using`, the global usings of its project included."""

from synapses.languages._nominal.dialect import NominalDialect, OpenedNamespace
from synapses.languages.csharp.manifest import ProjectFile, project_key
from synapses.model.forms import IMPORT, SCOPED, Expr
from synapses.resolve.symbols import TYPE, Symbol
from synapses.resolve.values import Foreign, MaybeValue, Named, Type

GLOBAL_USINGS = "csharp global using"
GLOBAL_NAMESPACE = (IMPORT, "")


class Usings:
    def __init__(self, dialect: NominalDialect) -> None:
        self._dialect = dialect
        self._resolver = dialect.resolver
        self._program = dialect.program
        self._memo = dialect.program.memo

    def global_meaning(self, name: str, role: int, scope: Symbol) -> MaybeValue:
        return self._memo.get(self._global_meaning, self.project_of(scope), name, role)

    def is_visible(self, extension: Symbol, scope: Symbol) -> bool:
        holder = extension.parent
        if holder is None or holder.parent is None or extension.file.is_library:
            return True
        while scope.parent and scope.namespace is None:
            scope = scope.parent
        seen = self._memo.get(self._seen, scope) or frozenset()
        return holder.parent.namespace in seen or (holder.parent.namespace, holder.name) in seen

    def project_of(self, symbol: Symbol) -> str:
        """The folder of the nearest project file above it; empty if there is none."""
        return self._memo.get(self._project_of, symbol.file.folder) or ""

    def _project_of(self, folder: str) -> str:
        while folder and not self._program.published(project_key(folder)):
            if folder.startswith("@") and "/" not in folder:
                break
            folder = folder.rpartition("/")[0]
        return folder

    def _globals(self, project: str) -> list[tuple[str, MaybeValue]]:
        program = self._program
        found = [
            (using.name, self._target(using.value, using.file.root, using.name))
            for using in program.published(GLOBAL_USINGS)
            if self.project_of(using) == project
        ]
        library = program.file(self._dialect.language.library_path)
        manifests = [one.file for one in program.published(project_key(project))]
        for manifest in filter(None, (*manifests, program.nearest(project, "Directory.Build.props"))):
            settings = program.data(manifest, ProjectFile) if library else None
            for name, dotted in settings.usings if settings else ():
                target: Expr = GLOBAL_NAMESPACE
                for part in dotted.split("."):
                    target = (SCOPED, target, part)
                found.append((name, self._target(target, library.root, name) if library else None))
        return found

    def _target(self, target: Expr, scope: Symbol, name: str) -> MaybeValue:
        found = self._resolver.meaning(target, scope, TYPE)
        if name != "*":
            return found
        found = self._resolver.value_of(found, TYPE)
        return OpenedNamespace(found.name, found.others) if isinstance(found, Foreign) else found

    def _global_meaning(self, project: str, name: str, role: int) -> MaybeValue:
        for bound, target in self._memo.get(self._globals, project) or ():
            if bound == name:
                return target
            found = None
            if bound == "*" and isinstance(target, Foreign):
                found = self._resolver.names.in_namespace(target.name, name, role, self._dialect)
            elif bound == "*" and isinstance(target, Type) and (symbol := getattr(target.of, "symbol", None)):
                found = self._resolver.members.of(target, name, role, symbol, extended=False)
            if isinstance(found, Named):
                return found
        return None

    def _seen(self, scope: Symbol) -> frozenset[object]:
        """Namespaces by name, and the classes of `using static` as their namespace and name."""
        seen: set[object] = {""}
        opened = [self._target(one.value, scope, "*") for one in self._program.members(scope, "*") or ()]
        if scope.parent:
            seen |= self._memo.get(self._seen, scope.parent) or set()
        else:
            opened += [
                target for bound, target in self._memo.get(self._globals, self.project_of(scope)) or () if bound == "*"
            ]
        namespace = self._program.touch(scope).namespace or ""
        while namespace:
            seen.add(namespace)
            namespace = namespace.rpartition(".")[0]
        for target in opened:
            if isinstance(target, Foreign):
                seen.update((target.name, *target.others))
            elif isinstance(target, Type) and (symbol := getattr(target.of, "symbol", None)):
                seen.add((symbol.parent.namespace, symbol.name))
        return frozenset(seen)
