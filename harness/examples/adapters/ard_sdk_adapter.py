"""Adapter for ard-sdk, as a validator of what is about to be published.

pip install ard-sdk
ard-conformance parser --spec 0.9 -- python ard_sdk_adapter.py
"""

import base64
import json
import sys
from importlib.metadata import version
from typing import Any

from ard.catalog.manifest import Manifest
from ard.types.domain import authority_matches, identity_domain
from ard.types.urn import ArdUrn
from ard.validation import DEFAULT_RULES, Profile, validate

Message = dict[str, Any]

# The vectors' publishers are under .example, so this rule would refuse nearly all of them.
RULES = [rule for rule in DEFAULT_RULES if rule.code != "entry.placeholder-publisher"]


def invalid(why: object) -> Message:
    return {"verdict": "invalid", "message": str(why)}


def manifest(data: bytes) -> Message:
    model, errors = Manifest.parse_lenient(data)
    if model is None or errors:
        return invalid("; ".join(error.error for error in errors))
    report = validate(model, Profile.PUBLISH, rules=RULES)
    if not report.ok:
        return invalid("; ".join(map(str, report.errors)))
    identifiers = [str(entry.identifier) for entry in model.entries]
    return {"verdict": "valid", "parsed": {"identifiers": identifiers}}


def urn(data: bytes) -> Message:
    try:
        parsed = ArdUrn.parse(data.decode())
    except UnicodeDecodeError:
        return {"verdict": "unsupported", "message": "ArdUrn takes decoded text"}
    except ValueError as error:
        return invalid(error)
    # Parsing is lenient by design: the rules on identifiers run only on an entry.
    entry = {"identifier": parsed.raw, "displayName": "A", "type": "a/b", "data": {}}
    answer = manifest(json.dumps({"entries": [entry]}).encode())
    if answer["verdict"] == "valid":
        segments = [*parsed.namespace, parsed.name]
        answer["parsed"] = {"publisher": parsed.publisher, "segments": segments}
    return answer


def alignment(data: bytes) -> Message:
    """The two calls by which ard.trust.verify binds an identity to a publisher."""
    pair = json.loads(data)
    try:
        publisher = ArdUrn.parse(pair["identifier"]).publisher
    except ValueError as error:
        return invalid(error)
    domain = identity_domain(pair["identity"])
    if domain is None or not authority_matches(publisher, domain):
        return invalid(f"the identity's domain is {domain!r}")
    return {"verdict": "valid", "parsed": {"domain": domain}}


OPERATIONS = {"manifest": manifest, "urn": urn, "alignment": alignment}
HELLO = {
    "protocol": 1,
    "name": "ard-sdk",
    "version": version("ard-sdk"),
    "role": "validator",
    "operations": list(OPERATIONS),
}


def answer(request: Message) -> Message:
    if request["op"] == "hello":
        return HELLO
    try:
        reply = OPERATIONS[request["op"]](base64.b64decode(request["input"]))
    except Exception as error:  # noqa: BLE001 - a crash is reported, and is no rejection
        reply = {"error": repr(error)}
    return {"seq": request["seq"], **reply}


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(answer(json.loads(line))), flush=True)
