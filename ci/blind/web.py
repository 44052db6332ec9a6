"""HTTP: connections, routing, authentication and error envelopes."""

import hmac
import json
import re
import socketserver
import sys
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any

import bugs
import store
from explore import explore
from federation import Peer
from listing import agents
from search import search
from wire import ApiError, Object, invalid, request_json

_MAX_BODY_BYTES = 64 << 20
_MAX_LINE_BYTES = 4096
_ADMIN = "/admin/manifest"
_METHODS = {
    "/search": ("POST",),
    "/explore": ("POST",),
    "/agents": ("GET", "HEAD"),
    _ADMIN: ("PUT",),
}


class Registry(socketserver.ThreadingTCPServer):
    """A registry that listens on the loopback address."""

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 1024

    def __init__(self, port: int, peer: Peer | None, token: str | None) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.base_url = f"http://127.0.0.1:{self.server_address[1]}"
        self.peer = peer
        self.token = token
        self.snapshot = store.Snapshot()
        self._ingesting = threading.Lock()

    def publish(self, manifest: Any) -> Object:
        """Replace every entry at once."""
        with self._ingesting:
            self.snapshot = store.ingest(manifest, self.snapshot)
            return {"entries": len(self.snapshot.records)}

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Stay quiet about clients that hang up."""
        if not isinstance(sys.exc_info()[1], OSError):
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    """One client connection."""

    server: Registry
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing."""

    def send_error(
        self, code: int, message: str | None = None, explain: str | None = None
    ) -> None:
        """Put the base class's protocol errors in an envelope too."""
        self.close_connection = True
        self.request_version = self.protocol_version
        status = HTTPStatus(code)
        name = "INVALID_ARGUMENT" if code == 400 else status.name
        self._send(code, ApiError(code, name, message or status.phrase).envelope)

    def _serve(self) -> None:
        path, _, query_string = self.path.partition("?")
        try:
            status, payload = 200, self._answer(path, query_string)
        except ApiError as error:
            status, payload = error.status, error.envelope
        except RecursionError:
            status, payload = 400, invalid("The request is nested too deeply.").envelope
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
            failure = ApiError(500, "INTERNAL_ERROR", "The registry could not answer.")
            status, payload = failure.status, failure.envelope
        self._send(status, payload, _METHODS.get(path, ()))

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = _serve

    def _answer(self, path: str, query_string: str) -> Object:
        refusal = self._refusal(path)
        if refusal and refusal.status != 405 and bugs.on("unread-body"):
            raise refusal
        body = self._body()
        if refusal:
            raise refusal
        registry = self.server
        if path == "/agents":
            return agents(query_string, registry.snapshot)
        request = request_json(body)
        if path == "/search":
            return search(request, registry.snapshot, registry.base_url, registry.peer)
        if path == "/explore":
            return explore(request, registry.snapshot)
        return registry.publish(request)

    def _refusal(self, path: str) -> ApiError | None:
        if path not in _METHODS:
            return ApiError(404, "NOT_FOUND", "There is nothing at this path.")
        if path != _ADMIN and not self._authenticated():
            return ApiError(401, "UNAUTHENTICATED", "A valid bearer token is needed.")
        if self.command not in _METHODS[path]:
            return ApiError(405, "METHOD_NOT_ALLOWED", f"Use {_METHODS[path][0]}.")
        return None

    def _authenticated(self) -> bool:
        if self.server.token is None:
            return True
        scheme, _, given = self.headers.get("Authorization", "").partition(" ")
        return scheme.lower() == "bearer" and hmac.compare_digest(
            given.strip().encode("latin-1"), self.server.token.encode()
        )

    def _body(self) -> bytes:
        if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
            length = self.headers.get("Content-Length", "0")
            return self.rfile.read(self._length(length, 10, _MAX_BODY_BYTES))
        body = bytearray()
        while True:
            line = self.rfile.readline(_MAX_LINE_BYTES).decode("latin-1")
            size = self._length(line.partition(";")[0], 16, _MAX_BODY_BYTES - len(body))
            if not size:
                break
            body += self.rfile.read(size)
            self.rfile.readline(_MAX_LINE_BYTES)
        while self.rfile.readline(_MAX_LINE_BYTES).strip():
            pass  # Trailer fields are of no use here.
        return bytes(body)

    def _length(self, digits: str, base: int, room: int) -> int:
        pattern = r"[0-9]{1,16}" if base == 10 else r"[0-9a-fA-F]{1,16}"
        if re.fullmatch(pattern, digits.strip()) and int(digits, base) <= room:
            return int(digits, base)
        self.close_connection = True
        raise invalid("The length of the body is malformed or too large.")

    def _send(
        self, status: int, payload: Object, allowed: tuple[str, ...] = ()
    ) -> None:
        body = json.dumps(payload, separators=(",", ":")).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        if status == 401:
            self.send_header("WWW-Authenticate", "Bearer")
        if status == 405:
            self.send_header("Allow", ", ".join(allowed))
        if self.close_connection:
            self.send_header("Connection", "close")
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)
