"""lookup_docs. Every address that is fetched here, or refused, is that of a server started by the test."""

import gzip
import json
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.servers import wait_for
from synapses.brain.fetch import is_public
from synapses.brain.operations.docs import LookupDocsArguments, lookup_docs
from synapses.model.errors import UserError
from synapses.project.caller import Caller

PROSE = "The client sends each request once, and waits for the whole of the answer before it sends the next. " * 3
PAGE = f"""<html><head><title>Café *client*</title><script>tracker()</script></head><body>
<nav><a href="/">Home</a> <a href="/blog">Our blog</a></nav>
<main><article><h1>The client</h1><p>{PROSE}</p><p>We like to bake cookies for visitors.</p>
<h2>Timeouts</h2><p>Give a timeout in seconds, or the call may wait for ever.</p>
<pre><code>client = Client(timeout=5)

client.close()</code></pre></article></main></body></html>"""


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.port = self.server_address[1]
        self.host = f"127.0.0.1:{self.port}"
        self.pages = {"/": (200, {"Content-Type": "text/html; charset=utf-8"}, PAGE.encode())}
        self.seen = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((self.headers["Host"], self.path))
        status, headers, body = self.server.pages.get(self.path, (404, {}, b""))
        with suppress(OSError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)
            while self.path == "/drip" and not self.server.closing.wait(0.02):
                self.wfile.write(b"x")

    def do_CONNECT(self):
        self.server.seen.append((self.headers["Proxy-Authorization"], self.path))
        self.send_error(403)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def allow(synapses_home):
    return lambda *hosts: (synapses_home / "settings.json").write_text(json.dumps({"docs": {"allowed_hosts": hosts}}))


@pytest.fixture
def site(allow):
    server = Site()
    allow(server.host)
    yield server
    server.close()


@pytest.fixture
def look_up(project, site):
    def ask(address, **arguments):
        url = f"http://{site.host}{address}" if address.startswith("/") else address
        return lookup_docs(project.workspace, Caller("test"), LookupDocsArguments(url, **arguments)).markdown

    return ask


def test_a_page_is_extracted_and_cached(site, look_up):
    answer = look_up("/")
    assert answer.startswith("# Café \\*client\\*\n")
    assert "client = Client(timeout=5)" in answer
    assert "tracker" not in answer
    assert "Our blog" not in answer
    assert look_up("/#timeouts") == answer
    assert site.seen == [(site.host, "/")]
    narrowed = look_up("/", query="timeout")
    assert "in seconds" in narrowed
    assert "sends each request" not in narrowed


def test_an_old_copy_is_given_when_the_site_fails(site, look_up):
    look_up("/")
    site.pages["/"] = (500, {}, b"")
    answer = look_up("/", refresh=True)
    assert "old copy" in answer
    assert "Timeouts" in answer


def test_a_long_page_comes_in_parts_that_lose_nothing(site, look_up):
    lines = [f"Paragraph {number} of the manual. ```" for number in range(400)]
    site.pages["/long"] = (200, {"Content-Type": "text/plain"}, "\r\n\r\n".join(lines).encode("utf-16"))
    parts = [look_up("/long", part=part) for part in (1, 2, 3)]
    assert [line for part in parts for line in part.splitlines() if line.startswith("Paragraph")] == lines
    assert all(len(part) < 8000 and part.endswith("\n````") for part in parts)
    with pytest.raises(UserError, match="3 parts"):
        look_up("/long", part=4)


def test_the_model_prunes_a_page_for_the_next_look_up(site, look_up, stand_in, switch_on):
    switch_on(stand_in.url, docs={"allowed_hosts": [site.host]})
    assert "cookies" in look_up("/")
    wait_for(lambda: "cookies" not in look_up("/"))
    assert "left out 1 paragraph" in look_up("/")
    assert "Client(timeout=5)" in look_up("/")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "LOCALHOST", "[::ffff:127.0.0.1]"])
def test_this_machine_is_refused_however_it_is_spelt(site, look_up, allow, host):
    allow()
    with pytest.raises(UserError, match="not a public address"):
        look_up(f"http://{host}:{site.port}/")
    assert site.seen == []


def test_a_project_cannot_allow_a_host_and_a_withdrawn_one_is_not_served(project, site, look_up, allow):
    look_up("/")
    allow()
    project.write({"synapses.json": json.dumps({"docs": {"allowed_hosts": [site.host]}})})
    with pytest.raises(UserError, match="not a public address"):
        look_up("/")


def test_each_redirect_is_checked(site, look_up):
    private = Site()
    targets = {"/old": "/", "/loop": "/loop", "/out": f"http://{private.host}/", "/ftp": f"ftp://{private.host}/"}
    site.pages |= {path: (302, {"Location": target}, b"") for path, target in targets.items()}
    assert "Timeouts" in look_up("/old")
    for path, message in [("/loop", "redirects"), ("/out", "not a public address"), ("/ftp", "Only http")]:
        with pytest.raises(UserError, match=message):
            look_up(path)
    assert private.seen == []
    private.close()


def test_bad_addresses_and_pages_get_a_clear_refusal(project, site, look_up):
    site.pages["/pdf"] = (200, {"Content-Type": "application/pdf"}, b"%PDF")
    site.pages["/empty"] = (200, {}, b"<html><body><script>app()</script></body></html>")
    site.pages["/big"] = (200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 6_000_000))
    for address, message in [
        ("", "Only http"),
        (project.root.as_uri(), "Only http"),
        (f"http://ann:secret@{site.host}/", "password"),
        ("/" + "a" * 3000, "2,000 characters"),
        (f"https://{site.host}/", "Cannot fetch"),
        ("/nothing", "status 404"),
        ("/pdf", "application/pdf"),
        ("/empty", "no text"),
        ("/big", "5 MB"),
    ]:
        with pytest.raises(UserError, match=message):
            look_up(address)


@pytest.fixture
def proxy(monkeypatch):
    """It forwards nothing, and no name reaches a real resolver."""
    server, resolve = Site(), socket.getaddrinfo

    def resolve_only_loopback(host, *arguments, **options):
        if host not in ("127.0.0.1", "inside.example"):
            raise socket.gaierror("unknown name")
        return resolve("127.0.0.1", *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_only_loopback)
    for name in ("http_proxy", "https_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv(name.upper(), "direct.example" if name == "no_proxy" else f"http://ann:s%40@{server.host}")
    yield server
    server.close()


def test_the_proxy_is_used_for_what_would_be_fetched_and_for_nothing_else(proxy, site, look_up):
    proxy.pages["http://docs.example/"] = proxy.pages["/"]
    assert "Timeouts" in look_up("http://docs.example/")
    assert "Timeouts" in look_up("/")
    for address, message in [
        ("https://docs.example/", "through the proxy.*403"),
        ("https://direct.example/", "unknown name"),
        ("http://inside.example/", "not a public address"),
        ("http://wiki/", "not a public address"),
        ("http://wiki.internal/", "not a public address"),
    ]:
        with pytest.raises(UserError, match=message):
            look_up(address)
    assert proxy.seen == [("docs.example", "http://docs.example/"), ("Basic YW5uOnNA", "docs.example:443")]


def test_a_page_that_never_ends_is_given_up(site, look_up, monkeypatch):
    monkeypatch.setattr("synapses.brain.fetch.MAX_SECONDS", 0.3)
    site.pages["/drip"] = (200, {}, b"")
    with pytest.raises(UserError, match="did not arrive"):
        look_up("/drip")


def test_which_addresses_count_as_public():
    """Only classifies the strings: nothing is resolved or connected to."""
    private = "0.0.0.0 10.1.2.3 100.64.0.9 169.254.7.7 172.16.0.9 192.168.7.7 224.0.0.9 :: ::1 fc00::9 fe80::9 fec0::9"
    carried = "::ffff:10.1.2.3 64:ff9b::a01:203 2002:a01:203:: ::10.1.2.3"
    assert list(filter(is_public, f"{private} {carried}".split())) == []
    assert all(map(is_public, ["93.184.215.14", "2606:2800:21f::1", "64:ff9b::5db8:d70e"]))
