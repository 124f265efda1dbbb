"""Finds the server as `skilleffect submit` does, and says how to connect to it."""

import fcntl
import ipaddress
import json
import os
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx

from ._errors import Unavailable
from ._messages import VERSION


@dataclass(frozen=True)
class Endpoint:
    server: str
    token: str = field(repr=False)

    def http_settings(self) -> dict[str, Any]:
        """The arguments of an httpx client."""
        url = httpx.URL(self.server)
        # Loading the trusted certificates takes longer than a small job, and plain HTTP needs none.
        trust = ssl.create_default_context() if url.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        return {
            "base_url": self.server + "/v1/",
            "headers": {"Authorization": "Bearer " + self.token},
            "verify": trust,
            "trust_env": not _is_loopback(url.host),  # a local token must not reach a proxy
        }


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def find_server(server: str | None, token: str | None) -> Endpoint:
    """What the arguments and the environment leave out comes from the newest local server at that address."""
    server = (server or os.environ.get("SKILLEFFECT_SERVER", "")).strip().rstrip("/")
    token = (token or os.environ.get("SKILLEFFECT_TOKEN", "")).strip()
    if not (server and token):
        wanted = server.replace("//localhost:", "//127.0.0.1:", 1)
        for local in _local_servers():
            if wanted in ("", local.server):
                server, token = local.server, token or local.token
                break
    if not server:
        raise Unavailable(
            "no server is running here; start one with `skilleffect serve`, "
            "or set SKILLEFFECT_SERVER and SKILLEFFECT_TOKEN"
        )
    if not server.startswith(("http://", "https://")):
        raise ValueError("the server's address must be a URL, as in http://127.0.0.1:7317")
    if not (token and token.isascii() and token.isprintable()):
        raise ValueError("set SKILLEFFECT_TOKEN to the token of the server")
    return Endpoint(server, token)


def _local_servers() -> list[Endpoint]:
    """This user's live servers, newest first. A live one holds a lock: the port of a dead one may be anybody's."""
    state = os.environ.get("XDG_STATE_HOME", "")
    directory = Path(state if os.path.isabs(state) else os.path.expanduser("~/.local/state"), "skilleffect", "servers")
    found = []
    for path in directory.glob("*.json"):
        try:
            with path.open("rb") as file:
                try:
                    fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                except BlockingIOError:
                    entry = json.load(file)
                    if entry["version"] == VERSION:
                        started = os.fstat(file.fileno()).st_mtime_ns
                        found.append((started, Endpoint(entry["server"], entry.get("token", ""))))
        except (OSError, ValueError, KeyError):
            continue  # it is starting or stopping
    return [endpoint for _, endpoint in sorted(found, key=lambda pair: pair[0], reverse=True)]
