"""An MCP server whose tools wrap a registry's REST search, for ci/steps/mcp.sh."""

import argparse
import json
from typing import Any
from urllib.request import Request, urlopen

from mcp import MCPError
from mcp.server.mcpserver import Context, MCPServer

Json = dict[str, Any]

parser = argparse.ArgumentParser()
parser.add_argument("registry")
parser.add_argument("--host", required=True)
parser.add_argument("--port", required=True, type=int)
args = parser.parse_args()


def search(query: Json, pageSize: int, federation: str) -> Json:
    """Answers with structured content."""
    body = json.dumps({"query": query, "pageSize": pageSize, "federation": federation})
    headers = {"Content-Type": "application/json"}
    with urlopen(Request(f"{args.registry}/search", body.encode(), headers)) as reply:
        found: Json = json.load(reply)
    return found


def as_text(query: Json, pageSize: int, federation: str) -> str:
    """Answers with JSON text alone."""
    return json.dumps(search(query, pageSize, federation))


def as_list(query: Json, pageSize: int, federation: str) -> list[Json]:
    """Answers with the entries alone."""
    return list(search(query, pageSize, federation)["results"])


def unfiltered(query: Json, pageSize: int, federation: str) -> Json:
    """Refuses a filter with JSON-RPC's error for invalid parameters."""
    if "filter" in query:
        raise MCPError(-32602, "no filters")
    return search(query, pageSize, federation)


def locked(query: Json, pageSize: int, federation: str, context: Context) -> Json:
    """Wants a credential, and echoes a wrong one."""
    sent = (context.headers or {}).get("authorization")
    if sent != "Bearer open-sesame":
        raise MCPError(-32602, f"wrong credential: {sent}")
    return search(query, pageSize, federation)


def mangled(query: Json, pageSize: int, federation: str) -> Json:
    """Cuts each identifier down to its last segment."""
    found = search(query, pageSize, federation)
    for entry in found["results"]:
        entry["identifier"] = entry["identifier"].rpartition(":")[2]
    return found


server = MCPServer("ard-wrapper")
server.add_tool(search, structured_output=True)
server.add_tool(as_text, structured_output=False)
server.add_tool(as_text, name="as_wrapped_text", structured_output=True)
server.add_tool(as_list, structured_output=True)
server.add_tool(as_list, name="as_blocks", structured_output=False)
server.add_tool(unfiltered, structured_output=True)
server.add_tool(locked, structured_output=True)
server.add_tool(mangled, structured_output=True)
server.run("streamable-http", host=args.host, port=args.port)
