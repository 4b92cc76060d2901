"""Reads the client's messages, and never holds one that is past the size limit."""

import json
import re
from collections.abc import Awaitable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, BinaryIO

from lsprotocol import types
from pygls.io_ import StdinAsyncReader

from synapses.model.limits import MAX_REQUEST_BYTES

TOO_LARGE = "synapses/tooLarge"
"""Stands in for a message that was dropped, so that the client gets an answer."""
_CHUNK_BYTES = 1 << 20
_END_BYTES = 4096
_ID = re.compile(rb'"id"\s*:\s*(-?\d{1,18}|"[\w .:-]*")')
_DOCUMENT = re.compile(rb'"uri"\s*:\s*"(file:[^"\\]*)"')


class BoundedReader(StdinAsyncReader):
    def __init__(self, stream: BinaryIO) -> None:
        super().__init__(stream, ThreadPoolExecutor(1))

    def readexactly(self, n: int) -> Awaitable[bytes]:
        read = self.stdin.read if n <= MAX_REQUEST_BYTES else self._skip
        body: Awaitable[bytes] = self.loop.run_in_executor(self.executor, read, n)
        return body

    def _skip(self, size: int) -> bytes:
        head, tail = self.stdin.read(_END_BYTES), b""
        size -= len(head)
        while size and (chunk := self.stdin.read(min(size, _CHUNK_BYTES))):
            tail, size = (tail + chunk)[-_END_BYTES:], size - len(chunk)
        stand_in: dict[str, Any] = {"jsonrpc": "2.0", "method": TOO_LARGE, "params": {}}
        if b'"textDocument/did' in head + tail and (document := _DOCUMENT.search(head + tail)):
            # Its text is now unknown, and the file on disk is the best that is left.
            closed = {"textDocument": {"uri": document[1].decode(errors="replace")}}
            stand_in |= {"method": types.TEXT_DOCUMENT_DID_CLOSE, "params": closed}
        elif found := _ID.search(head.partition(b'"params"')[0]) or _ID.search(
            tail.rstrip(b"} \r\n").rpartition(b"}")[2]
        ):
            stand_in["id"] = json.loads(found[1])
        return json.dumps(stand_in).encode()
