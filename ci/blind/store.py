"""Ingestion: turn a manifest into a snapshot that requests can share."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import bugs
import relevance
from terms import PUBLISHER, Context, Node
from wire import Object, as_object, invalid


@dataclass(frozen=True)
class Record:
    """An entry as published, with what is derived from it."""

    entry: Object
    identifier: str
    publisher: str | None
    name: str
    folded_name: str
    created: datetime
    updated: datetime | None
    node: Node
    weights: dict[str, int]


Hit = tuple[int, Record]


@dataclass(frozen=True)
class Snapshot:
    """The records of one manifest in identifier order, and searches cached on them."""

    records: tuple[Record, ...] = ()
    cache: dict[str, list[Hit]] = field(default_factory=dict)


def timestamp(value: Any) -> datetime | None:
    """Read an ISO 8601 date or time; one without an offset is in UTC."""
    if not isinstance(value, str):
        return None
    try:
        moment = datetime.fromisoformat(value.upper())
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _publisher(identifier: str) -> str | None:
    return identifier.split(":")[2] if identifier.startswith("urn:air:") else None


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {k: _without_nulls(v) for k, v in value.items() if v is not None}
    if isinstance(value, list):
        return [_without_nulls(element) for element in value]
    return value


def _expand(entry: Object, publisher: str | None, iris: dict[str, str | None]) -> Node:
    context = Context(entry.get("@context"))
    values: dict[str, list[Any]] = {}
    for term, value in entry.items():
        if term not in iris:
            iris[term] = context.expand(term)
        if iri := iris[term]:
            values.setdefault(iri, []).append(value)
    values[PUBLISHER] = [publisher]
    return Node(values)


def _record(
    entry: Object, earlier: Record | None, now: datetime, iris: dict[str, str | None]
) -> Record:
    if bugs.on("nulls-dropped"):
        entry = _without_nulls(entry)
    publisher = _publisher(entry["identifier"])
    node = _expand(entry, publisher, iris)
    weights = relevance.weigh(node)
    if earlier and bugs.on("stale-postings"):
        weights = earlier.weights | weights
    name = entry.get("displayName")
    name = name if isinstance(name, str) else ""
    return Record(
        entry=entry,
        identifier=entry["identifier"],
        publisher=publisher,
        name=name,
        folded_name=name.casefold(),
        created=earlier.created if earlier else now,
        updated=timestamp(entry.get("updatedAt")),
        node=node,
        weights=weights,
    )


def ingest(manifest: Any, previous: Snapshot) -> Snapshot:
    """Build the snapshot that replaces `previous`."""
    entries = as_object(manifest, "The manifest").get("entries")
    if not isinstance(entries, list):
        raise invalid("entries must be an array.")
    earlier = {record.identifier: record for record in previous.records}
    now = datetime.now(UTC)
    records: dict[str, Record] = {}
    iris: dict[str, str | None] = {}
    for entry in entries:
        identifier = entry.get("identifier") if isinstance(entry, dict) else None
        if not isinstance(identifier, str) or not identifier:
            continue
        if not bugs.on("shared-term-cache"):
            iris.clear()
        key = identifier.lower() if bugs.on("key-nocase") else identifier
        records[key] = _record(entry, earlier.get(identifier), now, iris)
    return Snapshot(tuple(sorted(records.values(), key=lambda r: r.identifier)))
