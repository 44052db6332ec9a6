"""The peer registry: referring to it, asking it, and merging its results."""

import json
import socket
import threading
import time
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit

import bugs
from paging import MAX_PAGE_SIZE
from wire import Object, loads

_DEADLINE_SECONDS = 1.5
_MAX_PAGES = 50
_MAX_REPLY_BYTES = 16 << 20


def _interrupt(sock: socket.socket) -> None:
    with suppress(OSError):
        sock.shutdown(socket.SHUT_RDWR)


class Peer:
    """Another registry, known by its base URL."""

    def __init__(self, base_url: str) -> None:
        self._base_url = base_url
        self._endpoint = base_url.rstrip("/") + "/search"
        parts = urlsplit(self._endpoint)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("not an http or https URL")
        secure = parts.scheme == "https"
        self._connect = HTTPSConnection if secure else HTTPConnection
        self._host = parts.hostname
        self._port = parts.port or (443 if secure else 80)
        self._path = parts.path

    def referral(self) -> Object:
        """Describe the peer to a client that will ask it by itself."""
        return {
            "identifier": "urn:air:peer.localhost:registry",
            "displayName": "Peer registry",
            "type": "application/ai-registry+json",
            "url": self._endpoint,
        }

    def search(self, query: Object) -> list[Object]:
        """Collect the results that the peer gives before it fails or time is up."""
        if bugs.on("context-not-forwarded"):
            query = {name: query[name] for name in ("text", "filter") if name in query}
        # Mode "none" keeps two registries that are each other's peer from looping.
        request: Object = {
            "query": query,
            "federation": "none",
            "pageSize": MAX_PAGE_SIZE,
        }
        deadline = time.monotonic() + _DEADLINE_SECONDS
        results: list[Object] = []
        tokens: set[str] = set()
        for _ in range(_MAX_PAGES):
            page = self._page(request, deadline)
            if not isinstance(page, dict) or not isinstance(page.get("results"), list):
                break
            results.extend(filter(None, map(self._result, page["results"])))
            token = page.get("pageToken")
            if not token or not isinstance(token, str) or token in tokens:
                break
            if bugs.on("peer-first-page"):
                break
            tokens.add(token)
            request["pageToken"] = token
        return results

    def _page(self, request: Object, deadline: float) -> Any:
        try:
            return loads(self._post(json.dumps(request).encode(), deadline))
        except (OSError, HTTPException):
            return None
        except ValueError:
            if bugs.on("peer-html-500"):
                raise
            return None

    def _post(self, body: bytes, deadline: float) -> bytes:
        left = deadline - time.monotonic()
        if left <= 0:
            raise TimeoutError
        with closing(self._connect(self._host, self._port, timeout=left)) as link:
            link.connect()
            # A socket timeout alone would let a trickling reply outlast the deadline.
            timer = threading.Timer(
                deadline - time.monotonic(), _interrupt, [link.sock]
            )
            timer.start()
            try:
                link.request(
                    "POST", self._path, body, {"Content-Type": "application/json"}
                )
                with link.getresponse() as reply:
                    if reply.status != 200:
                        raise HTTPException(reply.status)
                    return reply.read(_MAX_REPLY_BYTES)
            finally:
                timer.cancel()

    def _result(self, item: Any) -> Object | None:
        """Make a peer's result fit to pass on, or give None if it names no entry."""
        if not isinstance(item, dict):
            return None
        identifier, score, source = map(item.get, ("identifier", "score", "source"))
        if not isinstance(identifier, str) or not identifier:
            return None
        if not isinstance(source, str) or not source or bugs.on("source-overwritten"):
            source = self._base_url
        score = min(100, max(0, round(score))) if isinstance(score, int | float) else 0
        return {**item, "score": score, "source": source}


def _without_kind(identifier: str) -> str:
    return ":".join(identifier.split(":")[:4])


def novel(local: list[str], remote: list[Object]) -> list[Object]:
    """Keep each remote result once, unless its identifier is among the local ones."""
    if bugs.on("merge-ignores-kind"):
        names = set(map(_without_kind, local))
        remote = [r for r in remote if _without_kind(r["identifier"]) not in names]
    seen = set(local)
    kept = []
    for result in remote:
        if result["identifier"] not in seen:
            seen.add(result["identifier"])
            kept.append(result)
    return kept
