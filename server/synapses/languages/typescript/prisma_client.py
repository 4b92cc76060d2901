"""Prisma's client is generated outside the project, so its types are taken from the schema."""

from synapses.languages._templates.keys import nearest_to
from synapses.languages.prisma.keys import prisma_type_key
from synapses.languages.typescript import forms
from synapses.languages.typescript.markup_dialect import MarkupDialect
from synapses.model.forms import Expr
from synapses.resolve.special_forms import evaluates
from synapses.resolve.symbols import VALUE, Symbol
from synapses.resolve.values import External, Instance, MaybeValue, Named, Variable, is_own

PRISMA_CLIENT = "@prisma/client"
_CLIENTS = (".PrismaClient", ".TransactionClient", "nestjs-prisma.PrismaService")
_TABLE = "PrismaTable"


class PrismaDialect(MarkupDialect):
    def prisma_type(self, name: str, user_path: str) -> Named | None:
        published = self.program.published(prisma_type_key(name))
        found = nearest_to(user_path, ((one.file.path, one) for one in published))
        return Named(found) if len(found) == 1 else None

    def prisma_table(self, client: MaybeValue, name: str, scope: Symbol) -> MaybeValue:
        """`prisma.order`."""
        client = client.bound if isinstance(client, Variable) else client
        lineage = self.resolver.types.ancestry(client.symbol) if is_own(client) else [client]
        if not any(isinstance(one, External) and one.name.endswith(_CLIENTS) for one in lineage):
            return None
        model = self.prisma_type(name[:1].upper() + name[1:], scope.file.path)
        return model and self.library_instance(_TABLE, Instance(model.symbols[0]))

    @evaluates(forms.PRISMA_TYPE)
    def form_prisma_type(self, scope: Symbol, name: str) -> MaybeValue:
        return self.prisma_type(name, scope.file.path)

    @evaluates(forms.PRISMA_FIELD)
    def form_prisma_field(self, scope: Symbol, table: Expr, keys: tuple[str, ...]) -> MaybeValue:
        """A key that is no field, such as `where` or `some`, leaves the model as it is."""
        rows, field = self.resolver.evaluate(table, scope), None
        if not (isinstance(rows, Instance) and rows.symbol.name == _TABLE):
            return None
        for key in keys:
            row = next(iter(rows.arguments), rows) if isinstance(rows, Instance) else None
            if not is_own(row):
                return None
            field = self.resolver.members.of(row, key, VALUE, scope, extended=False)
            rows = self.resolver.value_of(field) if isinstance(field, Named) else rows
        return field
