"""Adapter for agentic-ard-kit's `ard_kit.trust`. It calls only functions that do no I/O.

pip install agentic-ard-kit cryptography
ard-conformance parser --only trust -- python ard_kit_trust.py

The kit names no scheme. `verdict_entry` binds a did:web identity to the publisher, and
`verify_jws` checks a detached Ed25519 JWS over an object less its signature. That is the shape
of manifest-basic and whole-entry, so those two are put to it. Joining the calls is our doing.
"""

import base64
import json
import re
import sys
from importlib.metadata import version
from typing import Any

from ard_kit import trust

Message = dict[str, Any]

HELLO = {
    "protocol": 1,
    "name": "agentic-ard-kit",
    "version": version("agentic-ard-kit"),
    "role": "validator",
    "operations": ["verify"],
}


def key_set(identity: str, documents: Message) -> Message:
    """The kit takes a JWK Set from its caller, and resolves no DID."""
    host, *path = identity.removeprefix("did:web:").split(":")
    url = f"https://{host}/{'/'.join(path) or '.well-known'}/did.json"
    methods = json.loads(documents.get(url, "{}")).get("verificationMethod", [])
    return {"keys": [{**it["publicKeyJwk"], "kid": it["id"]} for it in methods]}


def judge(given: Message) -> Message:
    if given["scheme"] not in ("manifest-basic", "whole-entry"):
        return {"verdict": "unsupported", "message": "it binds no subject"}
    entry = json.loads(given["entry"])
    row = trust.verdict_entry(entry)
    if row["verdict"] != trust.UNVERIFIED or not row["bound"]:
        verdict = "unsupported" if row["verdict"] == trust.UNSUPPORTED else "invalid"
        return {"verdict": verdict, "message": "; ".join(row["findings"])}
    manifest = entry["trustManifest"]
    if "attestations" in manifest or "provenance" in manifest:
        return {"verdict": "unsupported", "message": "it checks no digest"}
    jws = manifest.pop("signature", None)
    signed = entry if given["scheme"] == "whole-entry" else manifest
    keys = key_set(row["identity"], given["documents"])
    verified, detail = trust.verify_jws({**signed, "jws": jws}, keys)
    if verified:
        return {"verdict": "valid", "parsed": {"status": "verified"}}
    # It declines every other algorithm alike. Only manifest-basic allows signatures in them, and
    # neither `none` nor a MAC is a signature.
    other = re.search(r"alg '(ES|RS|PS)\d+K?' is not Ed25519", detail)
    declined = given["scheme"] == "manifest-basic" and other
    return {"verdict": "unsupported" if declined else "invalid", "message": detail}


if __name__ == "__main__":
    for line in sys.stdin:
        request, reply = json.loads(line), HELLO
        if request["op"] != "hello":
            given = json.loads(base64.b64decode(request["input"]))
            reply = {"seq": request["seq"], **judge(given)}
        print(json.dumps(reply), flush=True)
