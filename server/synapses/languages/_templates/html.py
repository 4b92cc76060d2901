"""A template in an `.html` file is HTML too, so it has that language's nodes for ids, and its imports of scripts."""

import re

from synapses.extract.builder import IMPORTS, FactBuilder
from synapses.extract.grammars import parser_for
from synapses.languages._templates.forms import LINKED_FILE
from synapses.languages.catalog import language_named
from synapses.model.facts import PRIVATE
from synapses.model.forms import IMPORT, OPERAND, TAG

# Most templates have none of these, and are spared the parse.
_PLAIN_ATTRIBUTE = re.compile(rb"""\s(?:id|src|href)\s*=\s*["'][\w./-]+["']""")


def add_html_facts(template: FactBuilder) -> None:
    language = language_named("html")
    if not template.file.path.endswith(language.extensions) or not _PLAIN_ATTRIBUTE.search(template.file.source):
        return
    from synapses.extract.query_lowering import QueryLowering

    html = QueryLowering(template.file._replace(language=language))
    html.lower(parser_for(language.grammar).parse(html.text_to_parse()).root_node)
    copies = {html.root: template.root}
    for draft in html.listed_drafts()[1:]:
        copy = copies[draft] = template.declare(draft.kind, draft.name, parent=copies[draft.parent or html.root])
        # An id must not hide the variable of the same name.
        copy.name, copy.title, copy.flags = f"#{draft.name}", draft.name, draft.flags | PRIVATE
        copy.span, copy.signature, copy.fingerprint = draft.span, draft.signature, draft.fingerprint
    template.sites += [
        (IMPORTS, LINKED_FILE(expr[OPERAND]), template.root.id, place)
        for _, expr, _, place in html.sites
        if expr and expr[TAG] == IMPORT
    ]
