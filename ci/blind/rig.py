"""Test fixtures: a registry process, a scripted peer and a client."""

import json
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

from wire import Object

SERVER = str(Path(__file__).with_name("server.py"))
TOKEN = "sesame"


def entry(name: str, terms: Object | None = None, **more: Any) -> Object:
    """Make a valid entry that the text "weather" finds."""
    made: Object = {
        "identifier": f"urn:air:acme.example:{name}",
        "displayName": name,
        "type": "application/mcp-server-card+json",
        "representativeQueries": ["weather today", "weather tomorrow"],
        **(terms or {}),
        **more,
    }
    return made if "data" in made else made | {"url": "https://acme.example/card"}


def many(count: int) -> list[Object]:
    """Make entries that tie on the text "weather"."""
    return [entry(f"e{number:03}") for number in range(count)]


def names(items: list[Object]) -> list[str]:
    """Give what follows the publisher in each identifier."""
    return [item["identifier"].split(":", 3)[3] for item in items]


def remote(name: str) -> Object:
    """Make a result for the peer to give."""
    return entry(name, score=90, source="https://far.example/")


class ScriptedPeer(ThreadingHTTPServer):
    """A peer that records requests and answers 200 with what `script` gives."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _PeerHandler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.requests: list[Object] = []
        self.script: Callable[[Object], Object | bytes] = lambda _: {"results": []}
        self.seconds_per_byte = 0.0


class _PeerHandler(BaseHTTPRequestHandler):
    server: ScriptedPeer

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing."""

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        reply = self.server.script(request)
        body = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(200)
        self.end_headers()
        with suppress(OSError):
            while body and self.server.seconds_per_byte:
                self.wfile.write(body[:1])
                body = body[1:]
                time.sleep(self.server.seconds_per_byte)
            self.wfile.write(body)


class Rig:
    """A client on one kept-alive connection, and the registry's peer."""

    def __init__(self, link: HTTPConnection, peer: ScriptedPeer) -> None:
        self.link = link
        self.peer = peer

    def call(
        self, method: str, path: str, body: Any = None, token: str = TOKEN
    ) -> tuple[int, Object]:
        """Send a request; give the status and the decoded reply."""
        raw = json.dumps(body).encode() if isinstance(body, dict | list) else body
        self.link.request(method, path, raw, {"Authorization": f"Bearer {token}"})
        reply = self.link.getresponse()
        return reply.status, json.loads(reply.read())

    def ok(self, method: str, path: str, body: Any = None) -> Object:
        """Send a request that must succeed."""
        status, reply = self.call(method, path, body)
        assert status == 200, reply
        return reply

    def publish(self, *entries: Object) -> None:
        """Replace the registry's entries."""
        status, _ = self.call("PUT", "/admin/manifest", {"entries": entries}, token="")
        assert status == 200

    def search(self, query: Object | None = None, **more: Any) -> list[Object]:
        """Give the results of all pages; the text is "weather" unless set."""
        body: Object = {"query": {"text": "weather", **(query or {})}, **more}
        results: list[Object] = []
        while True:
            page = self.ok("POST", "/search", body)
            results += page["results"]
            if "pageToken" not in page:
                return results
            body["pageToken"] = page["pageToken"]

    def found(self, constraints: Object, context: Any = None) -> list[str]:
        """Give the names of the entries that a filter lets through."""
        query = {"filter": constraints} | ({"@context": context} if context else {})
        return names(self.search(query))

    def facets(self, *facets: Object, query: Object | None = None) -> Object:
        """Give the facets of an Explore request."""
        body = {"query": query or {}, "resultType": {"facets": facets}}
        result: Object = self.ok("POST", "/explore", body)["facets"]
        return result

    def agents(self, **parameters: Any) -> Object:
        """Give one page of List."""
        return self.ok("GET", "/agents?" + urlencode(parameters))


@contextmanager
def running(bug: str | None = None) -> Iterator[Rig]:
    """Run a registry with a token, a peer and at most one bug."""
    with ScriptedPeer() as peer:
        command = [sys.executable, SERVER, "--peer", peer.url, "--token", TOKEN]
        command += ["--bug", bug] if bug else []
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            threading.Thread(
                target=peer.serve_forever, args=[0.01], daemon=True
            ).start()
            try:
                assert process.stdout
                port = urlsplit(process.stdout.readline().strip()).port
                assert port
                with closing(HTTPConnection("127.0.0.1", port, timeout=10)) as link:
                    yield Rig(link, peer)
            finally:
                process.terminate()
                peer.shutdown()
