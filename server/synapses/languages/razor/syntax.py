"""Takes a Razor file apart into the C# that it stands for: directives, members, and the statements of its markup."""

import re
from typing import NamedTuple

from synapses.extract.fragments import Fragment, Span, span_of
from synapses.languages._templates.markup import VOID_ELEMENTS, after_brackets

_STRING = rb"""@"(?:[^"]|"")*"|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)'"""
_IN_MARKUP = re.compile(
    rb"@\*.*?(?:\*@|\Z)|@@|(?<![A-Za-z0-9])@|<(?P<closing>/)?(?P<tag>[A-Za-z][\w.:-]*)|(?P<end>/?>)"
    rb"""|(?<=\s)(?P<attribute>[A-Z]\w*|asp-for|name)=(?P<quote>["'])(?:(?P<plain>[\w./~]+)(?=(?P=quote)))?""",
    re.DOTALL,
)
_IN_CODE = re.compile(rb"%b|//[^\n]*|/\*.*?\*/|@\*.*?\*@|[{}]|<[A-Za-z]|@" % _STRING, re.DOTALL)
_DIRECTIVE = re.compile(
    rb"(using(?!\s*\()|inject|model|inherits|implements|namespace|page|layout|attribute|typeparam|rendermode"
    rb"|addTagHelper|removeTagHelper|section)(?![\w.])[ \t]*([^\n;]*)"
)
_MEMBERS = re.compile(rb"(?:code|functions)\s*\{")
_STATEMENT = re.compile(rb"(?:if|for|foreach|while|switch|using|lock)\s*(?=\()|(?:try|do)\b|(?=\{)")
_CONTINUATION = re.compile(rb"\s*(?:else\s+if|else|catch|finally)\s*(?=[({])")
_BRACE = re.compile(rb"(?:\s|//[^\n]*+)*\{")
_BOUND = re.compile(rb"""(?:on\w+|bind(?:-\w+)?|ref|key)(?::\w+)?=(["'])(?:(?!@)(.*?)\1)?""")
_IMPLICIT = re.compile(rb"(?:await\s+)?[A-Za-z_]\w*")
_STEP = re.compile(rb"[?!]?\.[A-Za-z_]\w*|\??(?=\[)|(?=\()")


class Directive(NamedTuple):
    name: str
    argument: Span


class TagUse(NamedTuple):
    """A tag, or one of its attributes."""

    tag: str
    attribute: str
    span: Span


class RazorFile:
    def __init__(self, source: bytes) -> None:
        self.source = source
        self.directives: list[Directive] = []
        self.uses: list[TagUse] = []
        self.members = Fragment(source)
        self.statements = self._code = Fragment(source)
        self._markup(0, until_element_ends=False)

    def _markup(self, at: int, *, until_element_ends: bool) -> int:
        open_tags: list[str] = []
        tag, is_closing = "", False
        while token := _IN_MARKUP.search(self.source, at):
            at = token.end()
            if token[0] == b"@":
                at = self._transition(at)
            elif token["tag"]:
                tag, is_closing = token["tag"].decode(), bool(token["closing"])
                if not is_closing:
                    self.uses.append(TagUse(tag, "", span_of(token, "tag")))
            elif token["attribute"] and tag:
                self._attribute(tag, token)
            elif token["end"] and tag:
                if is_closing and tag in open_tags:
                    del open_tags[len(open_tags) - 1 - open_tags[::-1].index(tag) :]
                elif not is_closing and token[0] == b">" and tag not in VOID_ELEMENTS:
                    open_tags.append(tag)
                tag = ""
                if until_element_ends and not open_tags:
                    return at
        return len(self.source)

    def _attribute(self, tag: str, token: re.Match[bytes]) -> None:
        name, plain = token["attribute"].decode(), span_of(token, "plain") if token["plain"] else None
        if name == "asp-for" and plain:
            self._code.write(b"_=Model.").copy(plain).write(b";")
        elif name == "name" and plain:
            self.uses.append(TagUse(tag, name, plain))
        elif name[0].isupper():
            self.uses.append(TagUse(tag, name, span_of(token, "attribute")))
            # Whether a plain value is text or C# depends on the parameter's type. These are never text.
            if plain and (name.startswith("On") or name in ("Model", "Items", "Item", "EditContext")):
                self._expression(plain)

    def _transition(self, at: int) -> int:
        source = self.source
        if bound := _BOUND.match(source, at):
            if bound[2]:
                self._expression(span_of(bound, 2))
            return bound.end()
        if (directive := _DIRECTIVE.match(source, at)) and not source[source.rfind(b"\n", 0, at) + 1 : at - 1].strip():
            self.directives.append(Directive(directive[1].decode(), span_of(directive, 2)))
            return directive.end()
        if members := _MEMBERS.match(source, at):
            outer, self._code = self._code, self.members
            at, self._code = self._block(members.end()), outer
            return at
        if head := _STATEMENT.match(source, at):
            return self._statement(head)
        end = after_brackets(source, at, len(source)) if source.startswith(b"(", at) else at
        step = _IMPLICIT.match(source, at)
        while step:
            end = step.end() if step[0].strip(b"?") else after_brackets(source, step.end(), len(source))
            step = _STEP.match(source, end)
        self._expression(Span(at, end))
        return end

    def _statement(self, head: re.Match[bytes] | None) -> int:
        source, at = self.source, 0
        while head:
            at = after_brackets(source, head.end(), len(source)) if source.startswith(b"(", head.end()) else head.end()
            if not (brace := _BRACE.match(source, at)):
                break
            # The variables of `@{ }` last to the end of the file.
            is_bare = at == head.start()
            self._code.copy(Span(head.start(), at)).write(b"" if is_bare else b"{")
            at = self._block(brace.end())
            self._code.write(b"" if is_bare else b"}")
            head = None if is_bare else _CONTINUATION.match(source, at)
        return at

    def _block(self, start: int) -> int:
        """Copies C# up to the brace that closes it, and gives the offset after that."""
        source, depth, at = self.source, 1, start
        while token := _IN_CODE.search(source, at):
            at = token.end()
            depth += (token[0] == b"{") - (token[0] == b"}")
            is_markup = token[0].startswith(b"<") and source[start : token.start()].rstrip()[-1:] in b"{};:"
            if not depth or is_markup or token[0] == b"@" or token[0].startswith(b"@*"):
                self._code.copy(Span(start, token.start())).write(b"\n")
                if not depth:
                    return at
                if is_markup:
                    at = self._markup(token.start(), until_element_ends=True)
                elif token[0] == b"@":
                    at = self._after_at_sign_in_code(at)
                start = at
        self._code.copy(Span(start, len(source)))
        return len(source)

    def _after_at_sign_in_code(self, at: int) -> int:
        if self.source.startswith(b"<", at):
            self._code.write(b"null;")
            return self._markup(at, until_element_ends=True)
        if not self.source.startswith(b":", at):
            return self._transition(at)
        end = self.source.find(b"\n", at) % (len(self.source) + 1)
        while (sign := self.source.find(b"@", at, end)) >= 0:
            at = self._transition(sign + 1)
        return max(at, end)

    def _expression(self, span: Span) -> None:
        if span.start < span.end:
            self._code.write(b"_=").copy(span).write(b";\n")
