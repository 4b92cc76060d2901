"""Fetches a page for an agent, which must not be able to reach the user's machine or network that way.

The host is resolved once, every address is checked, and the connection goes to a checked address. So neither an
odd spelling of an address nor a name that changes its answer gets past. Each redirect starts again.
The user's proxy, if there is one, is given the name after the same check, and resolves it for itself.
"""

import ipaddress
import socket
import ssl
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from fnmatch import fnmatchcase
from typing import NamedTuple
from urllib.parse import unquote, urljoin
from urllib.request import getproxies, proxy_bypass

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
_PRIVATE_ENDINGS = ("local", "localhost", "localdomain", "internal", "intranet", "lan", "corp", "home", "arpa", "svc")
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
    except urllib3.exceptions.ProxyError as error:
        raise UserError(f"Cannot fetch {url} through the proxy: {error.original_error}.") from error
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
    allowed = any(fnmatchcase(name, entry.lower()) for entry in allowed_hosts for name in (host, f"{host}:{port}"))
    proxy = None if proxy_bypass(url.netloc or host) else getproxies().get(url.scheme or "")
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except socket.gaierror:
        # Behind a proxy, the names of the internet often do not resolve.
        if not proxy:
            raise
        found = []
    addresses = list(dict.fromkeys(str(info[4][0]) for info in found))
    if not allowed and not (all(map(is_public, addresses)) if addresses else _looks_public(host)):
        raise Refused(f"{host} is not a public address. The user can add it to docs.allowed_hosts in their settings.")
    if proxy and not any(ipaddress.ip_address(address).is_loopback for address in addresses):
        return _request(_proxy_manager(proxy, url), url, url._replace(fragment=None).url)
    while True:
        try:
            return _request(_pool(url, host, addresses.pop(0), port), url, url.request_uri)
        except urllib3.exceptions.ConnectTimeoutError:
            if not addresses:
                raise


def _looks_public(host: str) -> bool:
    """For a name that only the proxy can resolve."""
    name, _, ending = host.rstrip(".").rpartition(".")
    return bool(name) and ending[:1].isalpha() and ending not in _PRIVATE_ENDINGS


def _pool(url: Url, host: str, address: str, port: int) -> urllib3.HTTPConnectionPool:
    if url.scheme == "https":
        return urllib3.HTTPSConnectionPool(address, port, ssl_context=_tls_context(), server_hostname=host)
    return urllib3.HTTPConnectionPool(address, port)


def _proxy_manager(address: str, url: Url) -> urllib3.ProxyManager:
    """No message quotes the address, which may hold a password."""
    try:
        proxy = parse_url(address if "://" in address else f"http://{address}")
    except ValueError:
        proxy = Url()
    if proxy.scheme not in ("http", "https"):
        raise UserError(f"The proxy in {(url.scheme or '').upper()}_PROXY must have an http:// or https:// address.")
    headers = urllib3.make_headers(proxy_basic_auth=unquote(proxy.auth or "") or None)
    return urllib3.ProxyManager(proxy._replace(auth=None).url, proxy_headers=headers, ssl_context=_tls_context())


def _tls_context() -> ssl.SSLContext:
    import certifi

    tls = urllib3.util.create_urllib3_context()
    tls.load_default_certs()
    tls.load_verify_locations(certifi.where())
    return tls


def _request(via: urllib3.HTTPConnectionPool | urllib3.ProxyManager, url: Url, target: str) -> urllib3.BaseHTTPResponse:
    headers = {
        "Host": url.netloc or "",
        "User-Agent": f"Synapses/{__version__}",
        "Accept": "text/html, text/markdown, text/plain",
        "Accept-Encoding": "gzip",
        "Connection": "close",
    }
    timeout = urllib3.Timeout(connect=CONNECT_SECONDS, read=MAX_SECONDS)
    return via.urlopen(
        "GET", target, headers=headers, redirect=False, retries=False, timeout=timeout, preload_content=False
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
