"""Search, Explore and List (ARD 5.3), with the bugs that can be planted in them."""

import re
import zlib
from collections import Counter
from collections.abc import Callable
from typing import Any

from . import listing
from .entries import BASE_URL, NS, Entry, Json, context, require, resolve
from .index import Index
from .settings import Settings

Hits = list[tuple[Entry, int]]


def members(value: Any, name: str, **types: type | tuple[type, ...]) -> Json:
    """Checks an object that the OpenAPI document closes."""
    require(isinstance(value, dict), f"{name} must be an object")
    for key, member in value.items():
        require(key in types, f"{name} has the unknown member {key}")
        typed = isinstance(member, types[key]) and not isinstance(member, bool)
        require(typed, f"{key} has the wrong type")
    return dict(value)


class Query:
    def __init__(self, raw: Any) -> None:
        query = members(
            raw, "query", text=str, filter=dict, **{"@context": (str, dict, list)}
        )
        local = query.get("@context", [])
        for layer in local if isinstance(local, list) else [local]:
            require(
                isinstance(layer, dict) or layer == BASE_URL,
                "remote contexts are not fetched",
            )
        self.terms = context(local)
        self.text: str = query.get("text", "").strip()
        self.constraints: list[tuple[list[str], set[str]]] = []
        for key, value in query.get("filter", {}).items():
            values = value if isinstance(value, list) else [value]
            require(
                all(isinstance(each, str) for each in values),
                f"{key} takes only strings",
            )
            self.constraints.append((resolve(key, self.terms), set(values)))


class Api:
    def __init__(self, settings: Settings, index: Index, url: str) -> None:
        self.settings, self.index, self.store, self.url = (
            settings,
            index,
            index.store,
            url,
        )

    def search(self, raw: Any) -> Json:
        request = members(
            raw, "request", query=dict, federation=str, pageSize=int, pageToken=str
        )
        query = Query(request.get("query"))
        require(query.text, "query.text is required")
        # There are no peers, so the three modes give the same answer.
        modes = ("auto", "referrals", "none")
        require(
            request.get("federation", "auto") in modes, "federation is not a known mode"
        )
        size, token = request.get("pageSize", 10), request.get("pageToken")
        page, _, onward = self.page(
            request["query"], size, token, lambda: self.matched(query)
        )
        results = [body | {"score": score, "source": self.url} for body, score in page]
        for result in results:
            result.pop("representativeQueries", None)
        return {"results": results} | onward

    def explore(self, raw: Any) -> Json:
        request = members(raw, "request", query=dict, resultType=dict)
        query = Query(request.get("query", {}))
        asked = request.get("resultType", {}).get("facets")
        require(isinstance(asked, list), "resultType.facets must be an array")
        entries = [entry for entry, _ in self.matched(query)]
        facets = {}
        for each in asked:
            facet = members(each, "facet", field=str, limit=int, minCount=int)
            limit, least = facet.get("limit", 20), facet.get("minCount", 1)
            require(facet.get("field"), "a facet needs a field")
            require(limit > 0, "limit must be positive")
            path = resolve(facet["field"], query.terms)
            held = [entry.values(path) for entry in entries]
            counts = Counter(value for values in held for value in values)
            ranked = sorted((-n, value) for value, n in counts.items() if n >= least)
            beyond = {value for _, value in ranked[limit:]}
            facets[facet["field"]] = {
                "buckets": [
                    {"value": value, "count": -n} for n, value in ranked[:limit]
                ],
                "otherCount": sum(1 for values in held if values & beyond),
            }
        return {"resultType": "facets", "facets": facets}

    def agents(self, parameters: dict[str, str]) -> Json:
        size, token = parameters.get("pageSize", "20"), parameters.get("pageToken")
        require(re.fullmatch("-?[0-9]{1,18}", size), "pageSize must be a whole number")
        asked = [parameters.get("filter", ""), parameters.get("orderBy", "")]

        def find() -> Hits:
            entries = listing.select(list(self.index.entries.values()), *asked)
            return [(entry, 0) for entry in entries]

        page, total, onward = self.page(asked, int(size), token, find)
        return {"items": [body for body, _ in page], "total": total} | onward

    def matched(self, query: Query) -> Hits:
        if query.text:
            hits = self.index.rank(query.text, self.settings.top, self.settings.wobble)
        else:
            hits = [(entry, 0) for entry in self.index.entries.values()]
        for path, wanted in query.constraints:
            hits = [hit for hit in hits if self.satisfies(hit[0], path, wanted)]
        return hits

    def satisfies(self, entry: Entry, path: list[str], wanted: set[str]) -> bool:
        match self.settings.bug:
            case "filter-values-anded":
                return wanted <= entry.values(path)
            case "filter-key-ignored" if path == [NS + "tags"]:
                return True
            case "filter-match-lost" if (
                zlib.crc32(ascii(entry.identifier).encode()) % 8 == 0
            ):
                return False
        return not wanted.isdisjoint(entry.values(path))

    def page(
        self, asked: Any, size: int, token: str | None, find: Callable[[], Hits]
    ) -> tuple[list[tuple[Json, int]], int, Json]:
        """Gives a page, the total, and the next token if any.

        A token names a snapshot of revisions in the shared store, so either replica can serve it.
        """
        require(size > 0, "pageSize must be positive")
        if token:
            require(
                re.fullmatch("[0-9a-f]{32}[0-9]{1,9}", token), "pageToken is malformed"
            )
            key, start = token[:32], int(token[32:])
            snapshot = self.store.kept("page", key)
            require(snapshot, "pageToken has expired: start again from the first page")
            require(snapshot["asked"] == asked, "pageToken belongs to another query")
        else:
            key, start = "", 0
            snapshot = {
                "asked": asked,
                "hits": [(entry.revision, n) for entry, n in find()],
            }
        hits, end = snapshot["hits"], start + min(size, 100)
        onward = {}
        if end < len(hits):
            key = key or self.store.keep("page", snapshot, self.settings.page_life)
            onward["pageToken"] = f"{key}{end + (self.settings.bug == 'paging-skips')}"
        page = [
            (self.store.body(revision), score) for revision, score in hits[start:end]
        ]
        return page, len(hits), onward
