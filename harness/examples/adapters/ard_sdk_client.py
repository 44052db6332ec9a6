"""Adapter for ard-sdk's `ArdClient`, with its default settings.

pip install ard-sdk
ard-conformance client -- python ard_sdk_client.py
"""

import asyncio
import base64
import json
import sys
from collections.abc import Iterable
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from ard.exceptions import ArdError
from ard.http import ArdClient
from ard.types.enums import FederationMode

Message = dict[str, Any]

HELLO = {
    "protocol": 1,
    "name": "ard-sdk",
    "version": version("ard-sdk"),
    "role": "consumer",
    "operations": ["resolve", "browse"],
}


def valid(member: str, models: Iterable[Any]) -> Message:
    items = [m.model_dump(mode="json", by_alias=True) for m in models]
    return {"verdict": "valid", "parsed": {member: items}}


async def resolve(client: ArdClient, given: Message) -> Message:
    if urlsplit(given["url"]).path not in ("", "/"):
        return {"verdict": "unsupported", "message": "it reads only the home page"}
    found = await client.discover(given["url"])
    return valid("entries", (e for m in found.manifests for e in m.manifest.entries))


async def browse(client: ArdClient, given: Message) -> Message:
    follow = given["followReferrals"]
    found = await client.search(
        given["text"],
        registries=[client.registry(given["registry"])],
        federation=FederationMode("referrals") if follow else None,
        follow_referrals=follow,
        max_pages=given["pages"],
    )
    # Across registries it hands back the errors that `RegistryClient.search` raises.
    if found.errors:
        raise found.errors[0].error
    return valid("results", (hit.result for hit in found.hits))


async def answer(request: Message) -> Message:
    operation = {"resolve": resolve, "browse": browse}[request["op"]]
    try:
        async with ArdClient() as client:
            return await operation(
                client, json.loads(base64.b64decode(request["input"]))
            )
    except ArdError as error:
        return {"verdict": "invalid", "message": str(error)}


if __name__ == "__main__":
    if find_spec("dns"):
        sys.exit("Uninstall dnspython: with it, ard-sdk queries real DNS servers.")
    for line in sys.stdin:
        request, reply = json.loads(line), HELLO
        if request["op"] != "hello":
            reply = {"seq": request["seq"], **asyncio.run(answer(request))}
        print(json.dumps(reply), flush=True)
