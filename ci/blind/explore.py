"""POST /explore."""

from typing import Any

import bugs
import query
import relevance
from store import Hit, Snapshot
from terms import Path, Scalar, spelled
from wire import Object, as_integer, as_object, as_string, invalid

_DEFAULT_LIMIT = 20


def _facet(hits: list[Hit], path: Path, limit: int, min_count: int) -> Object:
    members: dict[str, list[str]] = {}
    originals: dict[str, Scalar] = {}
    for _, record in hits:
        for value in record.node.at(path):
            label = spelled(value)
            members.setdefault(label, []).append(record.identifier)
            originals.setdefault(label, value)
    repeats = bugs.on("counts-occurrences")
    counts = {v: len(ids if repeats else set(ids)) for v, ids in members.items()}
    labels = sorted(
        (label for label, count in counts.items() if count >= min_count),
        key=lambda label: (-counts[label], label),
    )
    other = len({identifier for v in labels[limit:] for identifier in members[v]})
    if bugs.on("other-counts-buckets"):
        other = len(labels[limit:])
    native = bugs.on("native-bucket-values")
    buckets = [
        {"value": originals[label] if native else label, "count": counts[label]}
        for label in labels[:limit]
    ]
    return {"buckets": buckets, "otherCount": other}


def explore(body: Any, snapshot: Snapshot) -> Object:
    """Answer with facets over every local entry that the query matches."""
    request = as_object(body, "The body", ("query", "resultType"))
    asked = query.parse(request.get("query", {}))
    wanted = as_object(request.get("resultType"), "resultType").get("facets")
    if not isinstance(wanted, list):
        raise invalid("resultType.facets must be an array.")
    cutoff = 1 if bugs.on("explore-no-cutoff") else relevance.CUTOFF
    hits = asked.filtered(asked.rated(snapshot.records, cutoff))

    facets: Object = {}
    limit = _DEFAULT_LIMIT
    for given in wanted:
        facet = as_object(given, "A facet", ("field", "limit", "minCount"))
        field = as_string(facet.get("field"), "A facet's field")
        default = limit if bugs.on("limit-carries-over") else _DEFAULT_LIMIT
        limit = as_integer(facet.get("limit", default), "limit", 0)
        min_count = as_integer(facet.get("minCount", 1), "minCount", 0)
        path = query.resolve(asked.context, field)
        facets[field] = _facet(hits, path, limit, min_count)
    return {"resultType": "facets", "facets": facets}
