"""Resolution of terms and dot paths to IRIs. Remote contexts are never fetched."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import bugs

NAMESPACE = "https://agenticresourcediscovery.org/ns#"
BASE_CONTEXT_URL = "https://agenticresourcediscovery.org/context/v1"
PUBLISHER = NAMESPACE + "publisher"

_OPAQUE = frozenset(NAMESPACE + name for name in ("data", "metadata", "trustManifest"))
_SELF_NAMED = (
    "capabilities",
    "data",
    "description",
    "displayName",
    "identifier",
    "metadata",
    "publisher",
    "representativeQueries",
    "tags",
    "trustManifest",
    "updatedAt",
    "url",
    "version",
)
_BASE_TERMS: dict[str, str | None] = {
    **{name: NAMESPACE + name for name in _SELF_NAMED},
    "type": NAMESPACE + "mediaType",
    "id": "@id",
    "ard": NAMESPACE,
}

Scalar = str | int | float | bool
# The ways to read one key: the IRI of a term, and a literal path below it.
Path = tuple[tuple[str, str | None], ...]


class Context:
    """The base context with a local @context layered on it."""

    def __init__(self, local: Any = None) -> None:
        self._terms: dict[str, str | None] = {}
        self._prefixes: dict[str, str] = {}
        self._vocab: str | None = None
        self._apply_base()
        for layer in local if isinstance(local, list) else [local]:
            if layer is None:
                self._terms.clear()
                self._prefixes.clear()
                self._apply_base()
            elif layer == BASE_CONTEXT_URL:
                self._apply_base()
            elif isinstance(layer, dict):
                self._apply(layer)
                if bugs.on("context-first-object"):
                    break

    def _apply_base(self) -> None:
        self._terms.update(_BASE_TERMS)
        self._prefixes["ard"] = NAMESPACE
        self._vocab = NAMESPACE

    def _apply(self, layer: dict[str, Any]) -> None:
        if "@vocab" in layer:
            vocab = layer["@vocab"]
            self._vocab = self.expand(vocab) if isinstance(vocab, str) else None
        pending = {name: d for name, d in layer.items() if not name.startswith("@")}
        while pending:
            self._define(next(iter(pending)), pending)

    def _define(self, name: str, pending: dict[str, Any]) -> None:
        definition = pending.pop(name)
        self._terms.pop(name, None)
        self._prefixes.pop(name, None)
        detailed = isinstance(definition, dict)
        target = definition.get("@id", name) if detailed else definition
        if not isinstance(target, str):
            self._terms[name] = None
            return
        # A definition may use a term that the same object defines further down.
        needed = target.partition(":")[0]
        if needed in pending:
            self._define(needed, pending)
        iri = self._terms[name] = self.expand(target)
        if iri and (definition.get("@prefix") if detailed else iri[-1] in ":/?#[]@"):
            self._prefixes[name] = iri

    def expand(self, term: str) -> str | None:
        """Give the IRI of a term, or None if it has none."""
        if term in self._terms:
            return self._terms[term]
        if term.startswith("@"):
            return term
        prefix, colon, suffix = term.partition(":")
        if not colon:
            return None if self._vocab is None else self._vocab + term
        if prefix in self._prefixes and not suffix.startswith("//"):
            return self._prefixes[prefix] + suffix
        return term

    def path(self, key: str) -> Path:
        """Resolve a filter key or facet field.

        An IRI can contain dots, so any dot may be the one that ends the term.
        """
        readings = list(_splits(key))
        if bugs.on("iri-split-at-dot"):
            readings = readings[:1]
        return tuple((iri, rest) for h, rest in readings if (iri := self.expand(h)))


def _splits(key: str) -> Iterator[tuple[str, str | None]]:
    for index, character in enumerate(key):
        if character == ".":
            yield key[:index], key[index + 1 :]
    yield key, None


@dataclass(frozen=True)
class Node:
    """An entry's values, by the IRI of their term."""

    values: Mapping[str, list[Any]]

    def at(self, path: Path) -> list[Scalar]:
        """Give every scalar that the path reaches."""
        found: list[Scalar] = []
        for iri, rest in path:
            for value in self.values.get(iri, ()):
                _walk(value, rest, iri in _OPAQUE, found)
        return found


def _walk(value: Any, rest: str | None, opaque: bool, found: list[Scalar]) -> None:
    if isinstance(value, list):
        if rest is not None and bugs.on("path-first-element"):
            value = value[:1]
        for element in value:
            _walk(element, rest, opaque, found)
    elif not isinstance(value, dict):
        if rest is None and value is not None:
            found.append(value)
    elif rest is not None:
        for head, tail in _splits(rest):
            if head in value:
                _walk(value[head], tail, opaque, found)
    elif not opaque:
        for keyword in ("@value", "@id", "@set", "@list"):
            if keyword in value:
                _walk(value[keyword], None, opaque, found)


def spelled(value: Scalar) -> str:
    """Give the string by which a value is filtered and bucketed."""
    if isinstance(value, bool):
        return "true" if value else "false"
    return str(value)
