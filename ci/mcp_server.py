"""An MCP server whose tools wrap a registry's REST search, for ci/mcp.sh."""

import argparse
import json
from typing import Any
from urllib.request import Request, urlopen

from mcp.server.mcpserver import MCPServer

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


def mangled(query: Json, pageSize: int, federation: str) -> Json:
    """Cuts each identifier down to its last segment."""
    found = search(query, pageSize, federation)
    for entry in found["results"]:
        entry["identifier"] = entry["identifier"].rpartition(":")[2]
    return found


server = MCPServer("ard-wrapper")
server.add_tool(search, structured_output=True)
server.add_tool(as_text, structured_output=False)
server.add_tool(mangled, structured_output=True)
server.run("streamable-http", host=args.host, port=args.port)
