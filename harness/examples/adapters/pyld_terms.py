"""Answers the `term` vectors with PyLD 3.3.0, a JSON-LD 1.1 processor independent of ours.

Run it as `ard-conformance parser -- python pyld_terms.py`. Nothing is fetched.
"""

import base64
import json
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pyld import ContextResolver, jsonld

BASE_URL = "https://agenticresourcediscovery.org/context/v1"
BASE_FILE = Path(__file__).resolve().parents[2] / "rules" / "context" / "base.json"

Json = dict[str, Any]


def load(url: str, _options: Json) -> Json:
    if url != BASE_URL:
        raise LookupError(f"{url} is not the base context")
    document = {"@context": json.loads(BASE_FILE.read_bytes())}
    return {"contextUrl": None, "documentUrl": url, "document": document}


def expand(term: Json) -> str | None:
    processor = jsonld.JsonLdProcessor()
    options = {"documentLoader": load, "processingMode": "json-ld-1.1"}
    context = processor.process_context(None, None, options)
    for layer in (BASE_URL, term.get("@context", [])):
        # A shared cache would mix up the base as an `@import` with the base as a context.
        resolver = {"contextResolver": ContextResolver({}, load)}
        context = processor.process_context(context, layer, options | resolver)
    # PyLD has no public call that expands a key without a value to suit it.
    iri: str | None = processor._expand_iri(context, term["key"], vocab=True)
    # Expansion drops a key that is neither a keyword nor an IRI (JSON-LD 1.1 API §5.1.2).
    return iri if iri and (iri.startswith("@") or ":" in iri) else None


def answer(request: Json) -> Json:
    if request["op"] == "hello":
        return {
            "protocol": 1,
            "name": "PyLD",
            "version": version("PyLD"),
            "role": "consumer",
            "operations": ["term"],
        }
    try:
        iri = expand(json.loads(base64.b64decode(request["input"])))
    except jsonld.JsonLdError as error:
        return {"seq": request["seq"], "verdict": "invalid", "message": error.args[0]}
    return {"seq": request["seq"], "verdict": "valid", "parsed": {"iri": iri}}


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(answer(json.loads(line))), flush=True)
