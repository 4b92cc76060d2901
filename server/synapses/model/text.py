"""The one form in which Synapses holds text, so that a position means the same everywhere.

Lines end in LF. Lines count from 1, and columns count UTF-8 bytes from 0.
"""


def decode(data: bytes) -> str:
    """The text of a file as people save it: UTF-8, UTF-16 or Windows-1252, with any line ending."""
    from charset_normalizer import from_bytes

    # Source code looks like noise to the library's prose heuristics, so the threshold turns them off.
    match = from_bytes(
        data,
        steps=1,
        chunk_size=16,
        threshold=99,
        cp_isolation=["utf_8", "cp1252", "utf_16"],
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise UnicodeError("it is not UTF-8, UTF-16 or Windows-1252 text")
    return normalise_newlines(str(match))


def normalise_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
