"""Passes over a JSON-RPC message that is past the size limit, and keeps enough of it to answer."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple

from synapses.model.limits import MAX_REQUEST_BYTES

REFUSAL = f"The request is larger than the limit of {MAX_REQUEST_BYTES:,} bytes."
CHUNK_BYTES = 1 << 20
_END_BYTES = 4096
_ID = rb'"id"\s*:\s*(-?\d{1,18}|"[\w .:-]*")'


class Ends(NamedTuple):
    head: bytes
    tail: bytes

    @property
    def request_id(self) -> int | str | None:
        """Clients put it before or after the params, which may have an `id` of their own."""
        found = re.match(rb"\s*\{[^{]*?" + _ID, self.head) or re.search(_ID + rb"[^}]*\}\s*$", self.tail)
        return json.loads(found[1]) if found else None


def ends_of(chunks: Iterable[bytes]) -> Ends:
    head = tail = b""
    for chunk in chunks:
        head, tail = head or chunk[:_END_BYTES], (tail + chunk[-_END_BYTES:])[-_END_BYTES:]
    return Ends(head, tail)
