"""Writes the trust vectors: `python vectors/generators/trust/generate.py vectors/trust`.

Nothing here calls the suite's own verifier, and every run gives the same bytes.
"""

import json
import sys
from pathlib import Path

import did_web
import manifests
import signatures
import spiffe
from canonical import canonical_form
from draft import Topic, Vector
from identities import identities

EDITIONS = {"from": "0.9"}


def topics() -> list[Topic]:
    found = [
        *signatures.topics(),
        *manifests.topics(),
        canonical_form(),
        identities(),
        did_web.topic(),
        spiffe.topic(),
    ]
    drop_repeats(found)
    return found


def drop_repeats(found: list[Topic]) -> None:
    """Topics start from the same few entries. Keeps the first of each, as the twin for all."""
    first: dict[str, str] = {}
    kept = {
        vector.name: first.setdefault(json.dumps(vector.input), vector.name)
        for topic in found
        for vector in topic.vectors
    }
    for topic in found:
        topic.vectors = [it for it in topic.vectors if kept[it.name] == it.name]
        for vector in topic.vectors:
            if "twin" in vector.expect:
                vector.expect["twin"] = kept[vector.expect["twin"]]


def written(vector: Vector) -> str:
    members = {
        "id": vector.name,
        "description": vector.description,
        "requirement": vector.requirement,
        "editions": EDITIONS,
        "input": {"value": vector.input},
        "expect": vector.expect,
    }
    lines = (f'      "{name}": {json.dumps(value)}' for name, value in members.items())
    return "    {\n" + ",\n".join(lines) + "\n    }"


def write(topic: Topic, folder: Path) -> None:
    vectors = ",\n".join(map(written, topic.vectors))
    head = '{\n  "format": 1,\n  "operation": "verify",\n  "vectors": [\n'
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{topic.name}.json").write_bytes(f"{head}{vectors}\n  ]\n}}\n".encode())


if __name__ == "__main__":
    for each in topics():
        write(each, Path(sys.argv[1]))
