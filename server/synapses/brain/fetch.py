"""Fetches a page for an agent, which must not be able to reach the user's machine or network that way.

The host is resolved once, every address is checked, and the connection goes to a checked address. So neither an
odd spelling of an address nor a name that changes its answer gets past. Each redirect starts again.
"""

import ipaddress
import socket
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from fnmatch import fnmatchcase
from typing import NamedTuple
from urllib.parse import urljoin

import urllib3
from urllib3.util import Url, parse_url

from synapses import __version__
from synapses.model.errors import UserError

MAX_URL_CHARACTERS = 2_000
MAX_PAGE_BYTES = 5_000_000
MAX_REDIRECTS = 5
MAX_SECONDS = 20.0
CONNECT_SECONDS = 5.0

_TEXT_TYPES = ("text/", "application/xhtml+xml", "application/json", "application/xml")
_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")


class Download(NamedTuple):
    url: str
    content_type: str
    body: bytes


class Refused(UserError):
    """The address may not be fetched, as opposed to could not be."""


def fetch(url: str, allowed_hosts: Sequence[str]) -> Download:
    download = Future[Download]()

    def run() -> None:
        try:
            download.set_result(_follow(url, allowed_hosts, time.monotonic() + MAX_SECONDS))
        except Exception as error:
            download.set_exception(error)

    # Sockets time each read on its own, and name look-ups not at all, so the limit is kept from outside.
    threading.Thread(target=run, name="synapses-fetch", daemon=True).start()
    try:
        return download.result(MAX_SECONDS)
    except (TimeoutError, urllib3.exceptions.ReadTimeoutError) as error:
        raise UserError(f"{url} did not arrive within {MAX_SECONDS:g} s.") from error
    except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
        raise UserError(f"Cannot fetch {url}: {error.__cause__ or error}.") from error


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        carried = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        if carried:
            return is_public(str(carried))
        if ip.is_site_local:
            return False
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


def _follow(url: str, allowed_hosts: Sequence[str], deadline: float) -> Download:
    for _ in range(MAX_REDIRECTS + 1):
        with _open(_parsed(url), allowed_hosts) as response:
            if location := response.get_redirect_location():
                url = urljoin(url, location)
                continue
            if response.status != 200:
                raise UserError(f"{url} answered with status {response.status}.")
            content_type = response.headers.get("content-type", "text/html").lower()
            if not content_type.startswith(_TEXT_TYPES):
                raise UserError(f"{url} is {content_type.split(';')[0][:60]}, not a page of text.")
            return Download(url, content_type, _read(url, response, deadline))
    raise UserError(f"{url} is more than {MAX_REDIRECTS} redirects away.")


def _parsed(url: str) -> Url:
    if len(url) > MAX_URL_CHARACTERS:
        raise Refused(f"An address may have {MAX_URL_CHARACTERS:,} characters.")
    parts = parse_url(url)
    if parts.scheme not in ("http", "https") or not parts.host:
        raise Refused(f"Only http:// and https:// addresses can be fetched, not {url!r}.")
    if parts.auth:
        raise Refused("An address with a user name or password cannot be fetched.")
    return parts


def _open(url: Url, allowed_hosts: Sequence[str]) -> urllib3.BaseHTTPResponse:
    host, port = (url.host or "").strip("[]"), url.port or (443 if url.scheme == "https" else 80)
    addresses = list(dict.fromkeys(str(info[4][0]) for info in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)))
    allowed = any(fnmatchcase(name, entry.lower()) for entry in allowed_hosts for name in (host, f"{host}:{port}"))
    if not allowed and not all(map(is_public, addresses)):
        raise Refused(f"{host} is not a public address. The user can add it to docs.allowed_hosts in their settings.")
    while True:
        try:
            return _request(url, host, addresses.pop(0), port)
        except urllib3.exceptions.ConnectTimeoutError:
            if not addresses:
                raise


def _request(url: Url, host: str, address: str, port: int) -> urllib3.BaseHTTPResponse:
    if url.scheme == "https":
        import certifi

        tls = urllib3.util.create_urllib3_context()
        tls.load_default_certs()
        tls.load_verify_locations(certifi.where())
        pool: urllib3.HTTPConnectionPool = urllib3.HTTPSConnectionPool(
            address, port, ssl_context=tls, server_hostname=host
        )
    else:
        pool = urllib3.HTTPConnectionPool(address, port)
    headers = {
        "Host": url.netloc or host,
        "User-Agent": f"Synapses/{__version__}",
        "Accept": "text/html, text/markdown, text/plain",
        "Accept-Encoding": "gzip",
        "Connection": "close",
    }
    timeout = urllib3.Timeout(connect=CONNECT_SECONDS, read=MAX_SECONDS)
    return pool.urlopen(
        "GET", url.request_uri, headers=headers, redirect=False, retries=False, timeout=timeout, preload_content=False
    )


def _read(url: str, response: urllib3.BaseHTTPResponse, deadline: float) -> bytes:
    """The limit is on the decompressed size."""
    body = bytearray()
    while chunk := response.read1(65_536, decode_content=True):
        body += chunk
        if len(body) > MAX_PAGE_BYTES:
            raise UserError(f"{url} is larger than the limit of {MAX_PAGE_BYTES // 1_000_000} MB.")
        if time.monotonic() > deadline:
            raise TimeoutError
    return bytes(body)
