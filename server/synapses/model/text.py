"""The one form in which Synapses holds text, so that a position means the same everywhere.

Lines end in LF. Lines count from 1, and columns count UTF-8 bytes from 0.
"""

BINARY_PROBE_LENGTH = 8000
_ENCODINGS = ["utf_8", "cp1252", "latin_1", "utf_16"]


def decode(data: bytes) -> str:
    """The text of a file as people save it: UTF-8, UTF-16 or Windows-1252, with any line ending."""
    return decode_with_encoding(data)[0]


def decode_with_encoding(data: bytes) -> tuple[str, str]:
    """A file in some other legacy encoding is misread, but gives its own bytes back when encoded again."""
    from charset_normalizer import from_bytes

    # Source code looks like noise to the library's prose heuristics, so they neither reject nor rank encodings.
    matches = from_bytes(
        data, steps=1, chunk_size=16, threshold=99, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    )
    best = min(matches, key=lambda match: (not match.bom, _ENCODINGS.index(match.encoding)))
    text = str(best)
    if is_binary(text):
        raise UnicodeError("it is not text")
    return normalise_newlines(text), best.encoding


def is_binary(text: str) -> bool:
    return "\0" in text[:BINARY_PROBE_LENGTH]


def normalise_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
