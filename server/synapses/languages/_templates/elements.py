"""Walks a template's elements, each of which is a scope for the variables that its attributes declare."""

from synapses.extract.builder import FileInfo
from synapses.extract.fragments import Span
from synapses.extract.walker import Locals, Walker
from synapses.languages._templates.lowering import TemplateLowering
from synapses.languages._templates.markup import Closing, Interpolation, Opening, parts_of


class ElementLowering(TemplateLowering, Walker):
    braces = b"{{"

    def __init__(self, file: FileInfo) -> None:
        super().__init__(file)
        self._open_scopes: list[tuple[str, Locals]] = []

    def lower_element(self, element: Opening) -> None:
        raise NotImplementedError

    def lower_interpolation(self, span: Span) -> None:
        """What stands in braces."""

    def lower_text(self, span: Span) -> None:
        """What stands between tags and interpolations."""

    def lower_markup(self, span: Span) -> None:
        self.open_scope("")
        for part in parts_of(self.file.source, span, self.braces):
            if isinstance(part, Opening):
                self.open_scope(part.name)
                self.lower_element(part)
            elif isinstance(part, Closing):
                self.close_scope(part.name)
            elif isinstance(part, Interpolation):
                self.lower_interpolation(part.span)
            else:
                self.lower_text(part.span)
        self.close_scope("")

    def open_scope(self, name: str) -> None:
        self._open_scopes.append((name, self.locals))
        self.locals = self.locals.copy()

    def close_scope(self, name: str) -> None:
        """Also closes those inside it, as `</ul>` closes an `<li>`."""
        for depth in reversed(range(len(self._open_scopes))):
            if self._open_scopes[depth][0] == name:
                self.locals = self._open_scopes[depth][1]
                del self._open_scopes[depth:]
                return
