"""Adapter for hf-discover's `discover.navigation`.

pip install hf-discover
ard-conformance client -- python hf_discover_client.py
"""

import base64
import json
import sys
from importlib.metadata import version
from typing import Any
from unittest.mock import patch

from discover import navigation

Message = dict[str, Any]

HELLO = {
    "protocol": 1,
    "name": "hf-discover",
    "version": version("hf-discover"),
    "role": "consumer",
    "operations": ["resolve", "browse"],
}


def valid(member: str, models: list[Any]) -> Message:
    items = [model.model_dump(mode="json", exclude_none=True) for model in models]
    return {"verdict": "valid", "parsed": {member: items}}


def resolve(given: Message) -> Message:
    """The first step of `navigate`, which goes on to search what it finds."""
    url = navigation.well_known_catalog_url(given["url"])
    try:
        entries = navigation.catalog_entries(navigation.fetch_json(url, timeout=10))
    except (OSError, ValueError) as error:
        return {"verdict": "invalid", "message": str(error)}
    return valid("entries", entries)


def browse(given: Message) -> Message:
    """`navigate` starts from a catalog, so it is handed one that lists the registry."""
    entry = {
        "identifier": "urn:air:harbour.example:main",
        "displayName": "Registry",
        "type": "application/ai-registry+json",
        "url": given["registry"],
    }
    with patch.object(navigation, "fetch_json", return_value={"entries": [entry]}):
        report = navigation.navigate(
            given["registry"], given["text"], follow_referrals=given["followReferrals"]
        )
    errors = [step.detail for step in report.discovered if step.status == "error"]
    if errors:
        return {"verdict": "invalid", "message": errors[0]}
    return valid("results", report.response.results)


if __name__ == "__main__":
    for line in sys.stdin:
        request, reply = json.loads(line), HELLO
        if request["op"] != "hello":
            operation = {"resolve": resolve, "browse": browse}[request["op"]]
            given = json.loads(base64.b64decode(request["input"]))
            reply = {"seq": request["seq"], **operation(given)}
        print(json.dumps(reply), flush=True)
