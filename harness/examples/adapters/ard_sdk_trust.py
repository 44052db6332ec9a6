"""Adapter for ard-sdk's `ard.trust.verify`, which does no I/O.

pip install ard-sdk
ard-conformance parser --only trust -- python ard_sdk_trust.py

It binds the identity to the publisher, and leaves signatures to a function that its user
supplies. So it has an answer only where it refuses an entry or finds no signature.
"""

import base64
import json
import sys
from importlib.metadata import version
from typing import Any

from ard.catalog.entry import CatalogEntry
from ard.trust import CheckStatus, TrustVerdict, verify
from pydantic import ValidationError

Message = dict[str, Any]

HELLO = {
    "protocol": 1,
    "name": "ard-sdk",
    "version": version("ard-sdk"),
    "role": "validator",
    "operations": ["verify"],
}


def judge(given: Message) -> Message:
    if given["scheme"] == "did-web-v1":
        return {"verdict": "unsupported", "message": "it does not read trustManifests"}
    try:
        report = verify(CatalogEntry.model_validate_json(given["entry"]))
    except ValidationError as error:
        return {"verdict": "invalid", "message": str(error)}
    if report.overall is TrustVerdict.VERIFIED:
        return {"verdict": "valid", "parsed": {"status": "verified"}}
    if report.overall is TrustVerdict.FAILED:
        return {"verdict": "invalid", "message": report.authority_binding.detail}
    unchecked = report.signature.status is CheckStatus.UNVERIFIED
    verdict = "unsupported" if unchecked else "invalid"
    return {"verdict": verdict, "message": report.signature.detail}


if __name__ == "__main__":
    for line in sys.stdin:
        request, reply = json.loads(line), HELLO
        if request["op"] != "hello":
            given = json.loads(base64.b64decode(request["input"]))
            reply = {"seq": request["seq"], **judge(given)}
        print(json.dumps(reply), flush=True)
