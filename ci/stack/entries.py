"""Entries: which are admitted, and what values a term path reaches in one (ARD 4 and 5.3.1)."""

import json
import re
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]

NS = "https://agenticresourcediscovery.org/ns#"
BASE_URL = "https://agenticresourcediscovery.org/context/v1"
# Every other core term is its own name in the default namespace.
BASE = {"@vocab": NS, "ard": NS, "id": "@id", "type": NS + "mediaType"}
URN = re.compile(r"urn:air:([A-Za-z0-9.-]+)(:[^:\s]+){1,2}")


class Invalid(Exception):
    """The caller's mistake, which gets 400."""


def require(holds: object, message: str) -> None:
    if not holds:
        raise Invalid(message)


def context(local: Any) -> dict[str, str]:
    """Lays a context over the base. A remote one is not fetched."""
    terms = dict(BASE)
    for layer in local if isinstance(local, list) else [local]:
        for term, definition in layer.items() if isinstance(layer, dict) else ():
            iri = definition.get("@id") if isinstance(definition, dict) else definition
            if isinstance(iri, str):
                terms[term] = iri
    return terms


def expand(term: str, terms: dict[str, str]) -> str:
    term = terms.get(term, term)
    prefix, colon, rest = term.partition(":")
    if not colon:
        return term if term.startswith("@") else terms["@vocab"] + term
    return (
        terms[prefix] + rest if prefix in terms and not rest.startswith("//") else term
    )


def resolve(key: str, terms: dict[str, str]) -> list[str]:
    """Turns a key into an IRI and a literal path below it."""
    if key == "publisher":
        return [key]
    # The dots of a whole IRI's host do not separate segments.
    start = max(key.rfind("#"), key.rfind("/")) + 1 if "://" in key else 0
    head, *tail = key[start:].split(".")
    return [expand(key[:start] + head, terms), *tail]


def reach(value: Any, path: list[str]) -> Iterator[str]:
    if isinstance(value, list):
        for element in value:
            yield from reach(element, path)
    elif isinstance(value, dict):
        yield from reach(value.get(path[0] if path else "@value"), path[1:])
    elif value is not None and not path:
        yield value if isinstance(value, str) else json.dumps(value)


def publisher(body: Json) -> str:
    return str(body["identifier"].split(":")[2])


def admitted(body: Any, domain: str | None) -> bool:
    return (
        isinstance(body, dict)
        and all(
            isinstance(body.get(term), str)
            for term in ("identifier", "displayName", "type")
        )
        and URN.fullmatch(body["identifier"]) is not None
        and ("url" in body) != ("data" in body)
        and (domain is None or f".{publisher(body).lower()}".endswith(f".{domain}"))
    )


class Entry:
    def __init__(self, revision: int, created: float, body: Json) -> None:
        self.revision, self.created, self.body = revision, created, body
        self.identifier: str = body["identifier"]
        self.node: dict[str, list[Any]] = {"publisher": [publisher(body)]}
        terms = context(body.get("@context"))
        for term, value in body.items():
            self.node.setdefault(expand(term, terms), []).append(value)

    def values(self, path: list[str]) -> set[str]:
        return set(reach(self.node, path))

    def text(self) -> str:
        terms = (
            "displayName",
            "description",
            "representativeQueries",
            "tags",
            "capabilities",
        )
        return " ".join(reach([self.body.get(term) for term in terms], []))
