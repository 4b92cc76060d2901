"""Reads the client's messages, and never holds one that is past the size limit."""

import json
import re
from collections.abc import Awaitable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import BinaryIO

from lsprotocol import types
from pygls.io_ import StdinAsyncReader

from synapses.model import oversized
from synapses.model.limits import MAX_REQUEST_BYTES

TOO_LARGE = "synapses/tooLarge"
"""Stands in for a message that was dropped, so that the client gets an answer."""
_DOCUMENT = re.compile(rb'"uri"\s*:\s*"(file:[^"\\]*)"')


class BoundedReader(StdinAsyncReader):
    def __init__(self, stream: BinaryIO) -> None:
        super().__init__(stream, ThreadPoolExecutor(1))

    def readexactly(self, n: int) -> Awaitable[bytes]:
        read = self.stdin.read if n <= MAX_REQUEST_BYTES else self._skip
        body: Awaitable[bytes] = self.loop.run_in_executor(self.executor, read, n)
        return body

    def _skip(self, size: int) -> bytes:
        ends = oversized.ends_of(self._chunks(size))
        kept = ends.head + ends.tail
        stand_in: dict[str, object] = {"jsonrpc": "2.0", "method": TOO_LARGE, "params": {}}
        if b'"textDocument/did' in kept and (document := _DOCUMENT.search(kept)):
            # Its text is now unknown, and the file on disk is the best that is left.
            closed = {"textDocument": {"uri": document[1].decode(errors="replace")}}
            stand_in |= {"method": types.TEXT_DOCUMENT_DID_CLOSE, "params": closed}
        elif ends.request_id is not None:
            stand_in["id"] = ends.request_id
        return json.dumps(stand_in).encode()

    def _chunks(self, size: int) -> Iterator[bytes]:
        while size and (chunk := self.stdin.read(min(size, oversized.CHUNK_BYTES))):
            size -= len(chunk)
            yield chunk
