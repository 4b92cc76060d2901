"""Documentation pages as Markdown paragraphs, and their cache."""

import json
import os
import re
import time
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from synapses.brain.fetch import Download, Refused, fetch
from synapses.brain.subjects import key_of
from synapses.model.errors import UserError
from synapses.model.files import write_atomically
from synapses.model.folders import cache_folder
from synapses.model.text import decode, normalise_newlines

FRESH_SECONDS = 24 * 3600
MAX_CACHED_PAGES = 500

_CODE_BLOCK = r"^ *(`{3,20}|~{3,20})[^`\n]*\n[\s\S]*?(?:^ *\1 *$|\Z)"
_PARAGRAPH = r"^.*\S.*(?:\n(?! *(?:```|~~~)).*\S.*)*"
_BLOCK = re.compile(f"{_CODE_BLOCK}|{_PARAGRAPH}", re.MULTILINE)


class DocsPage(NamedTuple):
    url: str
    title: str
    blocks: list[str]
    """Paragraphs, headings and whole code blocks."""
    fetched: float
    problem: str = ""
    """Why an old copy is given instead of a new one."""


def page_at(url: str, allowed_hosts: Sequence[str], *, refresh: bool = False) -> DocsPage:
    url = url.strip().partition("#")[0]
    # With the hosts in the key, a page stops being served when the user takes its host off the list.
    path = cache_folder() / "docs" / f"{key_of(url, allowed_hosts).hex()}.json"
    cached = None
    with suppress(OSError, ValueError, TypeError):
        cached = DocsPage(**json.loads(path.read_bytes()))
    if cached and not refresh and time.time() - cached.fetched < FRESH_SECONDS:
        return cached
    try:
        page = _extracted(fetch(url, allowed_hosts))
    except UserError as error:
        if cached and not isinstance(error, Refused):
            return cached._replace(problem=str(error))
        raise
    with suppress(OSError):
        _save(path, page)
    return page


def _extracted(download: Download) -> DocsPage:
    title, text = "", _decoded(download)
    if "html" in download.content_type:
        with warnings.catch_warnings():
            # It tries to load a SOCKS client for its own downloads, which are not used.
            warnings.filterwarnings("ignore", "SOCKS support")
            import trafilatura

        tree = trafilatura.load_html(download.body if text is None else text)
        title = " ".join((tree.findtext(".//title") or "").split()) if tree is not None else ""
        text = trafilatura.extract(tree, output_format="markdown", include_comments=False) if tree is not None else ""
    elif text is None:
        try:
            text = decode(download.body) if download.body else ""
        except UnicodeError as error:
            raise UserError(f"Cannot read {download.url}: {error}.") from error
    blocks = [match[0].rstrip() for match in _BLOCK.finditer(normalise_newlines(text or ""))]
    if not blocks:
        raise UserError(f"{download.url} has no text. A page that needs JavaScript to show its text cannot be read.")
    return DocsPage(download.url, title[:200], blocks, time.time())


def _decoded(download: Download) -> str | None:
    """None unless the server names the encoding, and names it rightly."""
    if charset := re.search(r"charset=\"?([\w-]+)", download.content_type):
        with suppress(LookupError, UnicodeError):
            return download.body.decode(charset[1]).removeprefix("\ufeff")
    return None


def _save(path: Path, page: DocsPage) -> None:
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    write_atomically(path, json.dumps(page._asdict()).encode())
    for old in sorted(path.parent.iterdir(), key=os.path.getmtime)[:-MAX_CACHED_PAGES]:
        old.unlink()
