"""What the edit check may take as certain in Java."""

import re

from synapses.resolve import certainty


class Certainty(certainty.Certainty):
    predeclared = frozenset(
        """AutoCloseable Boolean Byte Character Class Double Enum Error Exception Float Integer Iterable Long Math
        Module Number Object Package Process Record Runnable Short String System Thread Void""".split()  # noqa: SIM905
    )
    opens_file = re.compile(r"^import\s+static\s[\w.]+\*", re.MULTILINE)
    knows_members = True
    universal_members = re.compile(
        r"^(clone|equals|finalize|getClass|hashCode|notify|notifyAll|toString|wait|class|this|super|length"
        r"|values|valueOf|name|ordinal|compareTo|getDeclaringClass|annotationType)$"
    )
    empty_bases = frozenset({"Serializable", "Cloneable"})
    # Lombok and its like write members. On a field, an annotation can do that too.
    opens_type = re.compile(
        r"@(lombok\.[\w.]*)?(Data|Value|Getter|Setter|With|\w*Builder|\w*ArgsConstructor|Delegate|Slf4j|\w*Log\w*"
        r"|FieldNameConstants|UtilityClass|StandardException|ExtensionMethod|Accessors)\b"
    )
    checks_arguments = True
    has_default_constructors = True
    override_marker = re.compile(r"@Override\b")
    marks_all_overrides = True
    checks_implementations = True
    checks_syntax = True
    required_tokens = frozenset(";")
