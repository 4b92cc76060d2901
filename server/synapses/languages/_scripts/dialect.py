"""What the dialects of PHP and Ruby have in common."""

from synapses.languages._scripts import forms
from synapses.languages.table import file_name_key
from synapses.model.forms import Expr
from synapses.model.paths import shared_folders
from synapses.resolve.dialect import Dialect
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import File, Symbol
from synapses.resolve.values import (
    LIBRARY_RESULT,
    External,
    Instance,
    MaybeValue,
    Tuple,
    Type,
    Variable,
    alternatives,
    union_of,
)


class ScriptDialect(Dialect):
    index_method = ""
    """The method that `collection[key]` runs."""

    def file_ending_in(self, tail: str, folder: str) -> File | None:
        """The nearest file whose path ends so, for imports that go through a search path."""
        named = self.program.published(file_name_key(self.family, tail.rpartition("/")[2]))
        files = [symbol.file for symbol in named if f"/{symbol.file.path}".endswith(f"/{tail}")]
        return max(files, key=lambda file: (shared_folders(file.folder, folder), -len(file.path)), default=None)

    def collection_of(self, item: MaybeValue, name: str) -> MaybeValue:
        return self.library_instance(name, item)

    @evaluates(forms.NARROWED)
    def form_narrowed(self, scope: Symbol, value: Expr, tested: Expr, holds: bool) -> MaybeValue:
        evaluate = self.resolver.evaluate
        return self.resolver.types.narrowed(evaluate(value, scope), evaluate(tested, scope), holds)

    @evaluates(forms.COLLECTION)
    def form_collection(self, scope: Symbol, item: Expr, name: str) -> MaybeValue:
        return self.collection_of(self.resolver.evaluate(item, scope), name)

    @evaluates(forms.INDEX)
    def form_index(self, scope: Symbol, collection: Expr) -> MaybeValue:
        found = []
        for one in alternatives(self.resolver.evaluate(collection, scope)):
            # The parts of a tuple differ, and which of them is meant is not known.
            if not isinstance(one, Tuple):
                found.append(self.resolver.calls.method_result(one, self.index_method, scope))
        # A standard collection holds whatever the project put in it, which is no library's value.
        return union_of(item for item in found if item is not LIBRARY_RESULT)

    @evaluates(forms.CLASS_OF)
    def form_class_of(self, scope: Symbol, value: Expr) -> MaybeValue:
        values = alternatives(self.resolver.evaluate(value, scope))
        return union_of(Type(one) for one in values if isinstance(one, Instance | Variable | External))
