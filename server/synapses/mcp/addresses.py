"""How running servers are found: each leaves a file that only the user can read."""

import hmac
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from synapses.model.files import write_atomically
from synapses.model.folders import data_folder

Kind = Literal["editor", "daemon"]


class Address(NamedTuple):
    kind: Kind
    pid: int
    host: str
    port: int
    token: str
    roots: tuple[Path, ...]

    @property
    def url(self) -> str:
        return f"http://{f'[{self.host}]' if ':' in self.host else self.host}:{self.port}/mcp"

    def proof(self, challenge: str) -> str:
        """Shows that a server has the token, without giving it away. It is no use to a listener on another port."""
        return hmac.new(self.token.encode(), f"{self.port} {challenge}".encode(), "sha256").hexdigest()


def published_addresses() -> list[Address]:
    """Editors first, the newest first. A server that crashed leaves its file behind, so any of them may be dead."""
    found = []
    for file in _folder().glob("*.json"):
        with suppress(OSError, ValueError, TypeError, KeyError):
            fields = json.loads(file.read_bytes())
            roots = tuple(map(Path, fields["roots"]))
            place = int(fields["pid"]), str(fields["host"]), int(fields["port"])
            address = Address(fields["kind"], *place, str(fields["token"]), roots)
            if address.kind in ("editor", "daemon") and 0 < address.port < 65536:
                found.append((address.kind != "editor", -file.stat().st_mtime_ns, address))
    return [address for _, _, address in sorted(found)]


def publish(address: Address) -> None:
    _folder().mkdir(parents=True, exist_ok=True, mode=0o700)
    fields = address._asdict() | {"url": address.url, "roots": list(map(os.fspath, address.roots))}
    write_atomically(_file_of(address), json.dumps(fields, indent=2).encode(), mode=0o600)


def withdraw(address: Address) -> None:
    with suppress(OSError):
        _file_of(address).unlink()


def withdraw_those_of_dead_processes() -> None:
    import psutil

    for address in published_addresses():
        with suppress(OverflowError):
            if not psutil.pid_exists(address.pid):
                withdraw(address)


def _folder() -> Path:
    return data_folder() / "servers"


def _file_of(address: Address) -> Path:
    return _folder() / f"{address.kind}-{address.pid}-{address.port}.json"
