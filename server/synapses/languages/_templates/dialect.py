"""Finds templates by name, and the values of the variables that they are given."""

from synapses.languages._templates import forms
from synapses.languages._templates.keys import includer_key, nearest_to, template_key, variable_key
from synapses.resolve.dialect import Dialect
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import File, Symbol
from synapses.resolve.values import MaybeValue, Named, union_of


class TemplateDialect(Dialect):
    def templates_named(self, name: str, user: File) -> list[Symbol]:
        """One for each format that it has. A template that names itself means the one that it overrides."""
        published = self.program.published(template_key(self.family, name))
        found = nearest_to(user.path, ((one.file.path, one) for one in published if one.file is not user))
        return found if len({one.file.folder for one in found}) == 1 else []

    def given_to(self, template: File, variable: str) -> MaybeValue:
        return self.program.memo.get(self._given_to, template, variable)

    def _given_to(self, template: File, variable: str) -> MaybeValue:
        prefix, published = template_key(self.family, ""), self.program.published
        # A template's names follow from its path alone.
        names = [key.removeprefix(prefix) for key in template.published if key.startswith(prefix)]
        values: list[MaybeValue] = []
        for name in names:
            given = [
                one for one in published(variable_key(self.family, name, variable)) if self._means(one, name, template)
            ]
            values += map(self.resolver.declared_value, given)
            setters = {one.file for one in given}
            for includer in published(includer_key(self.family, name)):
                if includer.file not in setters and self._means(includer, name, template):
                    values.append(self.given_to(includer.file, variable))
        return union_of(values)

    def _means(self, user: Symbol, name: str, template: File) -> bool:
        return template.root in (self.program.memo.get(self.templates_named, name, user.file) or ())

    @evaluates(forms.TEMPLATE)
    def form_template(self, scope: Symbol, name: str) -> MaybeValue:
        return union_of([Named([one]) for one in self.templates_named(name, scope.file)])

    @evaluates(forms.GIVEN)
    def form_template_variable(self, scope: Symbol, name: str) -> MaybeValue:
        return self.given_to(scope.file, name)

    @evaluates(forms.LINKED_FILE)
    def form_linked_file(self, scope: Symbol, path: str) -> MaybeValue:
        return self.program.dialect_for("html").find_module(path, scope)
