"""Passes requests on to a server on loopback, and holds each answer back.

Usage: latency.py PORT MILLISECONDS. Prints its own URL, then serves until it is ended.
"""

import asyncio
import sys
from contextlib import closing, suppress
from functools import partial

HOST = "127.0.0.1"


async def message(reader: asyncio.StreamReader) -> bytes:
    """One request or response. Neither end sends a chunked body."""
    head = await reader.readuntil(b"\r\n\r\n")
    fields = dict(line.partition(b":")[::2] for line in head.lower().splitlines())
    return head + await reader.readexactly(int(fields.get(b"content-length", 0)))


async def relay(
    port: int, delay: float, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    answers, requests = await asyncio.open_connection(HOST, port)
    ended = suppress(asyncio.IncompleteReadError, ConnectionError)
    with closing(writer), closing(requests), ended:
        while True:
            requests.write(await message(reader))
            answer = await message(answers)
            await asyncio.sleep(delay)
            writer.write(answer)


async def main(port: int, milliseconds: int) -> None:
    handle = partial(relay, port, milliseconds / 1000)
    server = await asyncio.start_server(handle, HOST, 0, limit=1 << 24)
    print(f"http://{HOST}:{server.sockets[0].getsockname()[1]}", flush=True)
    await server.serve_forever()


asyncio.run(main(int(sys.argv[1]), int(sys.argv[2])))
