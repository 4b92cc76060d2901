"""The one form in which Synapses holds text, so that a position means the same everywhere.

Lines end in LF. Lines count from 1, and columns count UTF-8 bytes from 0.
"""

BINARY_PROBE_LENGTH = 8000
# With every encoding on offer, the library takes half of all Windows-1252 source files for Central European ones.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252", "cp932", "gb18030", "latin_1"]


def decode(data: bytes) -> str:
    """The text of a file as people save it: UTF-8, UTF-16, Windows-1252, Shift-JIS or GBK, with any line ending."""
    return decode_with_encoding(data)[0]


def decode_with_encoding(data: bytes) -> tuple[str, str]:
    """A file in some other legacy encoding is misread, but gives its own bytes back when encoded again."""
    from charset_normalizer import from_bytes

    # Source code looks like noise to the library's prose heuristics, so they reject nothing. They would also
    # put another reading above valid UTF-8 that is rich in symbols, such as a table of box-drawing characters.
    guesses = from_bytes(data, steps=1, threshold=99, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    best = min(guesses, key=lambda guess: ("utf_8" not in guess.could_be_from_charset, guess.encoding == "latin_1"))
    text = str(best)
    if is_binary(text):
        raise UnicodeError("it is not text")
    return normalise_newlines(text), best.encoding.replace("ascii", "utf_8")


def is_binary(text: str) -> bool:
    return "\0" in text[:BINARY_PROBE_LENGTH]


def normalise_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
