"""One replica's HTTP server: the API, bearer tokens and the admin routes."""

import json
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl

from .api import Api
from .entries import Invalid, Json, admitted, require
from .index import Index
from .settings import Settings
from .store import Store


def error(code: str, message: str) -> Json:
    return {"errorCode": code, "message": message}


def decode(body: bytes) -> Any:
    try:
        return json.loads(body.decode())
    except (ValueError, RecursionError) as cause:
        raise Invalid("the body is not JSON") from cause


def change(api: Api, manifest: Any, load: bool) -> Json:
    entries = manifest.get("entries") if isinstance(manifest, dict) else None
    require(isinstance(entries, list), "a manifest needs an array of entries")
    taken = [
        body for body in manifest["entries"] if admitted(body, api.settings.domain)
    ]
    api.store.write({body["identifier"]: body if load else None for body in taken})
    return {"changed": len(taken), "refused": len(manifest["entries"]) - len(taken)}


def route(
    api: Api, method: str, target: str, credential: str, body: bytes
) -> tuple[int, Json]:
    path, _, parameters = target.partition("?")
    life = api.settings.bearer_life
    scheme, _, token = credential.partition(" ")
    locked = life and not path.startswith("/admin/")
    if locked and not (scheme.lower() == "bearer" and api.store.kept("bearer", token)):
        return 401, error(
            "UNAUTHENTICATED", "the bearer token is missing, unknown or expired"
        )
    api.index.catch_up()
    match method, path:
        case "POST", "/search":
            return 200, api.search(decode(body))
        case "POST", "/explore":
            return 200, api.explore(decode(body))
        case "GET" | "HEAD", "/agents":
            return 200, api.agents(dict(parse_qsl(parameters, keep_blank_values=True)))
        case "PUT" | "DELETE", "/admin/manifest":
            return 200, change(api, decode(body), load=method == "PUT")
        case "POST", "/admin/token":
            return 200, {
                "access_token": api.store.keep("bearer", True, life),
                "expires_in": life,
            }
    return 404, error("NOT_FOUND", f"there is no {method} {path}")


def serve(listener: socket.socket, settings: Settings, lag: float, url: str) -> None:
    api = Api(settings, Index(Store(settings.folder), lag), url)
    lock = threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def handle(self) -> None:
            # nginx resets the connection when its own client gives up.
            with suppress(ConnectionError):
                super().handle()

        def answer(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            credential = self.headers.get("Authorization", "")
            try:
                with lock:
                    status, reply = route(
                        api, self.command, self.path, credential, body
                    )
            except Invalid as refusal:
                status, reply = 400, error("INVALID_ARGUMENT", str(refusal))
            content = json.dumps(reply).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(content)))
            if status == 401:
                self.send_header("WWW-Authenticate", "Bearer")
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(content)

        do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = answer

        def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
            """The gateway keeps the access log."""

    server = ThreadingHTTPServer(
        listener.getsockname(), Handler, bind_and_activate=False
    )
    server.socket = listener
    server.serve_forever()
