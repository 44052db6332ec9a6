"""Starts two replicas and nginx, prints the public and the admin URL, and crawls until stopped."""

import multiprocessing
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

from . import gateway, replica
from .crawler import Crawler
from .index import Index
from .settings import Settings, parse
from .store import Store

LOOPBACK = "127.0.0.1"


def start_replica(settings: Settings, lag: float, url: str, running: ExitStack) -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        process = multiprocessing.get_context("fork").Process(
            target=replica.serve, args=(listener, settings, lag, url)
        )
        process.start()
        running.callback(process.kill)
        return int(listener.getsockname()[1])


def start_gateway(settings: Settings, running: ExitStack) -> subprocess.Popen[bytes]:
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    command = [
        program,
        "-p",
        str(settings.folder.resolve()),
        "-c",
        "nginx.conf",
        "-e",
        "error.log",
    ]
    nginx = running.enter_context(subprocess.Popen(command, stdout=sys.stderr))
    running.callback(nginx.terminate)
    # nginx writes this file once it listens.
    while not (settings.folder / "nginx.pid").exists():
        if nginx.poll() is not None:
            raise SystemExit(f"nginx did not start. See {settings.folder}/error.log")
        time.sleep(0.02)
    return nginx


def run(settings: Settings, running: ExitStack) -> None:
    settings.folder.mkdir(parents=True)
    # A connection must not cross a fork, so this one only creates the database.
    Store(settings.folder).db.close()
    # A socket that is bound and never listens keeps the port for nginx.
    reserved = running.enter_context(socket.socket())
    reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    reserved.bind((LOOPBACK, settings.port))
    port = reserved.getsockname()[1]
    url = f"{'http' if settings.plain else 'https'}://{LOOPBACK}:{port}/"
    replicas = [start_replica(settings, lag, url, running) for lag in (0, settings.lag)]
    gateway.configure(settings, port, replicas)
    nginx = start_gateway(settings, running)
    crawler = Crawler(Index(Store(settings.folder), 0), settings.domain)
    crawler.take_in(60)
    # Both replicas hold the first entries before anyone is told to ask.
    time.sleep(settings.lag)
    print(url, f"http://{LOOPBACK}:{replicas[0]}/admin", flush=True)
    while nginx.poll() is None:
        time.sleep(1 / (settings.arrivals or 1))
        if settings.arrivals:
            crawler.take_in(1)
    raise SystemExit(f"nginx has stopped. See {settings.folder}/error.log")


if __name__ == "__main__":
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda *_: sys.exit())
    with ExitStack() as stack:
        run(parse(), stack)
