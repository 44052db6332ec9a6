"""Adapter for a registry's MCP search tool, over streamable HTTP.

pip install mcp==2.4.1
ard-conformance registry URL --wrapper 'python mcp_search.py MCP_URL TOOL'

ARD does not say what such a tool takes. This one passes the search request as the tool's
arguments: change `search` for a tool that wants something else.
"""

import argparse
import asyncio
import base64
import json
import sys
from importlib.metadata import version
from typing import Any

from mcp import Client

Message = dict[str, Any]

HELLO = {
    "protocol": 1,
    "name": "mcp-search",
    "version": version("mcp"),
    "role": "consumer",
    "operations": ["search"],
}


async def search(url: str, tool: str, request: Message) -> Message:
    async with Client(url) as client:
        result = await client.call_tool(tool, request)
    texts = [block.text for block in result.content if block.type == "text"]
    if result.is_error:
        return {"verdict": "invalid", "message": " ".join(texts)}
    found = result.structured_content
    if found is None:
        found = json.loads("".join(texts))
    results = found if isinstance(found, list) else found["results"]
    return {"verdict": "valid", "parsed": {"results": results}}


def answer(url: str, tool: str, line: Message) -> Message:
    if line["op"] == "hello":
        return HELLO
    try:
        request = json.loads(base64.b64decode(line["input"]))
        reply = asyncio.run(search(url, tool, request))
    except Exception as error:  # noqa: BLE001 - a breakdown is reported, and is no refusal
        reply = {"error": repr(error)}
    return {"seq": line["seq"], **reply}


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("url", help="the MCP server's endpoint")
    parser.add_argument("tool", help="the name of its search tool")
    args = parser.parse_args()
    for text in sys.stdin:
        print(json.dumps(answer(args.url, args.tool, json.loads(text))), flush=True)
