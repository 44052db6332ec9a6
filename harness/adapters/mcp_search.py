"""Adapter for a registry's MCP search tool, over streamable HTTP.

pip install mcp==2.4.1
ard-conformance registry URL --wrapper 'python mcp_search.py MCP_URL TOOL'

ARD does not say what such a tool takes. This one passes the search request as the tool's
arguments: change `search` for a tool that wants something else.

MCP_HEADERS may hold headers for the server, one a line, such as `Authorization: Bearer …`. A
server may echo them when it complains, so its words are then left out of our replies.
"""

import argparse
import asyncio
import base64
import json
import os
import sys
from importlib.metadata import version
from typing import Any

import httpx2
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client

Message = dict[str, Any]

INVALID_PARAMS = -32602
HEADER_LINES = os.environ.get("MCP_HEADERS", "").strip().splitlines()
HELLO = {
    "protocol": 1,
    "name": "mcp-search",
    "version": version("mcp"),
    "role": "consumer",
    "operations": ["search"],
}


def headers() -> list[tuple[str, str]]:
    pairs = [line.partition(":") for line in HEADER_LINES if line.strip()]
    if not all(colon for _, colon, _ in pairs):
        sys.exit("each line of MCP_HEADERS has to read NAME: VALUE")
    return [(name.strip(), value.strip()) for name, _, value in pairs]


def shown(words: str) -> str:
    return "[redacted]" if HEADER_LINES else words


def describe(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    code = f" {error.code}" if isinstance(error, MCPError) else ""
    return f"{type(error).__name__}{code}: {shown(str(error))}"


def entries(found: Any) -> list[Any]:
    """Takes a search response, a list of entries or one entry, as a value or as JSON text."""
    if isinstance(found, str):
        found = json.loads(found)
    if isinstance(found, list):
        return found
    # The SDK wraps whatever is not an object, such as a list or a text.
    if found.keys() == {"result"}:
        return entries(found["result"])
    if "identifier" in found:
        return [found]
    results = found["results"]
    if not isinstance(results, list):
        raise TypeError("`results` is not an array")
    return results


async def search(url: str, tool: str, request: Message) -> Message:
    # The suite has a deadline of its own for each answer.
    async with (
        httpx2.AsyncClient(headers=headers(), timeout=None) as http,
        Client(streamable_http_client(url, http_client=http)) as client,
    ):
        try:
            result = await client.call_tool(tool, request)
        except MCPError as error:
            if error.code != INVALID_PARAMS:
                raise
            return {"verdict": "invalid", "message": describe(error)}
    texts = [block.text for block in result.content if block.type == "text"]
    if result.is_error:
        return {"verdict": "invalid", "message": shown(" ".join(texts))}
    if result.structured_content is not None:
        results = entries(result.structured_content)
    elif len(texts) == 1:
        results = entries(texts[0])
    else:
        # Without structured content, the SDK sends a block for each element of a list.
        results = [json.loads(text) for text in texts]
    return {"verdict": "valid", "parsed": {"results": results}}


def answer(url: str, tool: str, line: Message) -> Message:
    if line["op"] == "hello":
        return HELLO
    try:
        request = json.loads(base64.b64decode(line["input"]))
        reply = asyncio.run(search(url, tool, request))
    except Exception as error:  # noqa: BLE001 - a breakdown is reported, and is no refusal
        reply = {"error": describe(error)}
    return {"seq": line["seq"], **reply}


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("url", help="the MCP server's endpoint")
    parser.add_argument("tool", help="the name of its search tool")
    args = parser.parse_args()
    for text in sys.stdin:
        print(json.dumps(answer(args.url, args.tool, json.loads(text))), flush=True)
