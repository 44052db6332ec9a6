"""Adapter for the validator in ard-publish.

pip install ard-publish
ard-conformance parser -- python ard_publish_adapter.py
"""

import base64
import json
import sys
from typing import Any, NoReturn

import ard_publish

HELLO = {
    "protocol": 1,
    "name": "ard-publish",
    "version": ard_publish.__version__,
    "role": "validator",
    "operations": ["manifest"],
}


def not_json(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


def manifest(data: bytes) -> dict[str, Any]:
    # The library takes a dict. What cannot become one says nothing about the library.
    try:
        document = json.loads(data.decode(), parse_constant=not_json)
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict):
        return {
            "verdict": "unsupported",
            "message": "ard-publish takes a parsed object",
        }
    problems = ard_publish.validate(document)
    return {
        "verdict": "invalid" if problems else "valid",
        "message": " ".join(problems),
    }


for line in sys.stdin:
    request = json.loads(line)
    if request["op"] == "hello":
        print(json.dumps(HELLO), flush=True)
        continue
    try:
        reply = manifest(base64.b64decode(request["input"]))
    except Exception as error:  # noqa: BLE001 - a crash is reported, and is no rejection
        reply = {"error": repr(error)}
    print(json.dumps({"seq": request["seq"], **reply}), flush=True)
