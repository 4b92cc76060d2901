"""A Razor file resolves as C#, and also sees what the files of imports above it bring in."""

from synapses.languages._templates.dialect import TemplateDialect
from synapses.languages.csharp import dialect
from synapses.languages.razor import forms
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import Symbol
from synapses.resolve.values import MaybeValue, Named

_IMPORTS = ("_Imports.razor", "_ViewImports.cshtml")


class Dialect(dialect.Dialect, TemplateDialect):
    def missing_name(self, name: str, role: int, scope: Symbol) -> MaybeValue:
        file = scope.file
        folder = file.folder.rpartition("/")[0] if file.path.endswith(_IMPORTS) else file.folder
        imports = self.program.nearest(folder, _IMPORTS[file.path.endswith(".cshtml")])
        if imports and imports is not file:
            return self.resolver.names.lookup(imports.root, name, role)
        return super().missing_name(name, role, scope)

    def visible_extensions(self, methods: list[Symbol], scope: Symbol) -> list[Symbol]:
        return super().visible_extensions(methods, scope) or methods

    @evaluates(forms.CODE_BEHIND)
    def form_code_behind(self, scope: Symbol, name: str) -> MaybeValue:
        file = self.program.file(f"{scope.file.path}.cs") if scope.file.path.endswith(".razor") else None
        if file is None:
            return None
        # This records the name, in whichever namespace of the file it is.
        self.program.members(file.root, name)
        classes = [one for one in file.symbols.values() if one.name == name and one.kind == "class"]
        return Named(classes[:1]) if classes else None
