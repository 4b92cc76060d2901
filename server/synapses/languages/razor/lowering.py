"""Lowers a Razor file as the class that the compiler makes of it. The file's node stands for that class."""

import re

from tree_sitter import Node

from synapses.extract.builder import REFERENCES
from synapses.extract.expressions import instance
from synapses.extract.fragments import Fragment, Span
from synapses.languages._templates.forms import RENDERS, TEMPLATE
from synapses.languages._templates.keys import template_key
from synapses.languages._templates.lowering import TemplateLowering
from synapses.languages.csharp import lowering
from synapses.languages.razor.forms import CODE_BEHIND
from synapses.languages.razor.syntax import RazorFile
from synapses.model.facts import UNLISTED
from synapses.model.forms import MEMBER

_MARKUP_METHOD = "__markup"
_PARTIAL_CALL = re.compile(rb'Partial(?:Async)?\(\s*"([\w./~]+)"')


class Lowering(TemplateLowering, lowering.Lowering):
    def lower(self, root: Node) -> None:
        parts = self.file.path.rpartition(".")[0].split("/")
        self.publish_as(dict.fromkeys((parts[-1], "/".join(parts[-2:]))))
        razor, name = RazorFile(self.file.source), re.sub(r"\W|^(?=\d)", "_", parts[-1])
        # The real namespace is the project's, which this file does not tell. Its folder keeps namesakes apart.
        with self.reading(self._as_class(razor, name, re.sub(r"\W", "_", "_".join(["Razor", *parts[:-1]])))) as tree:
            self.root.namespace = ""
            self.visit_children(tree)
        self.scope = self.root
        for draft in self._drafts.values():
            if draft.kind == "class" and draft.qualified_name == name:
                draft.flags, draft.bases = draft.flags | UNLISTED, (CODE_BEHIND(name), *draft.bases)
                self.publish(template_key("csharp", f"class {name}"), draft)
            elif draft.name in (_MARKUP_METHOD, "Model"):
                draft.flags |= UNLISTED
        self._link_tags(razor)

    def _as_class(self, razor: RazorFile, name: str, namespace: str) -> Fragment:
        code, bases = self.fragment(), b":"
        for directive, argument in razor.directives:
            if directive == "using":
                code.write(b"using ").copy(argument).write(b";\n")
        stated = next((self.text_at(one.argument) for one in razor.directives if one.name == "namespace"), namespace)
        code.write(f"namespace {stated};\npublic partial class {name}".encode())
        for directive, argument in razor.directives:
            if directive in ("inherits", "implements"):
                code.write(bases).copy(argument)
                bases = b","
        code.write(b"{\n")
        for directive, argument in razor.directives:
            if directive in ("inject", "model"):
                code.copy(argument).write(b" Model;\n" if directive == "model" else b";\n")
        code.extend(razor.members).write(f"\nasync void {_MARKUP_METHOD}() {{ object _;\n".encode())
        return code.extend(razor.statements).write(b"\n}}")

    def _link_tags(self, razor: RazorFile) -> None:
        for tag, attribute, span in razor.uses:
            component = tag.rpartition(".")[2]
            if tag == "partial" and attribute == "name":
                self._render_partial(span)
            elif component[:1].isupper() and not attribute:
                self.site_at(RENDERS, TEMPLATE(component), span)
            elif component[:1].isupper() and attribute != "name":
                self.site_at(REFERENCES, (MEMBER, instance(TEMPLATE(f"class {component}")), attribute), span)
        for call in _PARTIAL_CALL.finditer(self.file.source):
            self._render_partial(Span(*call.span(1)))

    def _render_partial(self, name: Span) -> None:
        self.site_at(RENDERS, TEMPLATE("/".join(self.text_at(name).removesuffix(".cshtml").split("/")[-2:])), name)
