"""Adapter for neuronto's `find_resource`.

pip install neuronto
ard-conformance client -- python neuronto_client.py
"""

import base64
import json
import sys
from typing import Any

import neuronto

Message = dict[str, Any]

HELLO = {
    "protocol": 1,
    "name": "neuronto",
    "version": neuronto.__version__,
    "role": "consumer",
    "operations": ["browse"],
}


def browse(given: Message) -> Message:
    if given["pages"] > 1 or given["followReferrals"]:
        return {
            "verdict": "unsupported",
            "message": "it reads one page of one registry",
        }
    try:
        found = neuronto.find_resource(given["text"], base=given["registry"])
    except neuronto.NeurontoError as error:
        return {"verdict": "invalid", "message": str(error)}
    return {"verdict": "valid", "parsed": {"results": found["results"]}}


if __name__ == "__main__":
    # A call without a base would go to a public registry. Now it has no address.
    neuronto.BASE = ""
    for line in sys.stdin:
        request, reply = json.loads(line), HELLO
        if request["op"] != "hello":
            given = json.loads(base64.b64decode(request["input"]))
            reply = {"seq": request["seq"], **browse(given)}
        print(json.dumps(reply), flush=True)
