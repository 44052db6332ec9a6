"""POST /search."""

import json
from typing import Any, NamedTuple

import bugs
import federation
import paging
import query
import relevance
from store import Hit, Snapshot
from wire import Object, as_integer, as_object, as_string, invalid

_CACHE_SIZE = 256
_MODES = ("auto", "referrals", "none")


class _Row(NamedTuple):
    score: int
    identifier: str
    source: str
    entry: Object

    def position(self) -> tuple[int, str]:
        return -self.score, self.identifier

    def result(self) -> Object:
        computed = {"score": self.score, "source": self.source}
        if bugs.on("entry-shadows-result"):
            return computed | self.entry
        return self.entry | computed


def _local(snapshot: Snapshot, asked: query.Query) -> list[Hit]:
    context = None if bugs.on("cache-ignores-context") else asked.raw.get("@context")
    key = json.dumps([asked.text, asked.raw.get("filter"), context])
    hits = snapshot.cache.get(key)
    if hits is None:
        hits = asked.rated(snapshot.records, relevance.CUTOFF)
        if asked.constraints and bugs.on("filter-after-top-k"):
            hits = hits[:100]
        hits = asked.filtered(hits)
        if len(snapshot.cache) >= _CACHE_SIZE:
            snapshot.cache.clear()
        snapshot.cache[key] = hits
    return hits


def _after(rows: list[_Row], score: int, identifier: str) -> list[_Row]:
    if bugs.on("cursor-skips-ties"):
        return [row for row in rows if row.score < score]
    return [row for row in rows if row.position() > (-score, identifier)]


def search(
    body: Any, snapshot: Snapshot, source: str, peer: federation.Peer | None
) -> Object:
    """Answer with one page of results, ordered by score and then identifier."""
    request = as_object(
        body, "The body", ("query", "federation", "pageSize", "pageToken")
    )
    asked = query.parse(request.get("query"))
    if not asked.text:
        raise invalid("Search needs query.text.")
    mode = request.get("federation", "auto")
    if mode not in _MODES:
        raise invalid(f"federation must be one of {', '.join(_MODES)}.")
    size = min(
        as_integer(request.get("pageSize", 10), "pageSize", 1), paging.MAX_PAGE_SIZE
    )
    scope = paging.fingerprint("search", asked.raw, mode)
    token = as_string(request.get("pageToken", ""), "pageToken")
    cursor = paging.decode(scope, token) if token else None

    rows = [_Row(s, r.identifier, source, r.entry) for s, r in _local(snapshot, asked)]
    satisfied = bugs.on("peer-as-fallback") and len(rows) >= size
    if peer and mode == "auto" and not satisfied:
        remote = federation.novel([r.identifier for r in rows], peer.search(asked.raw))
        rows += [_Row(r["score"], r["identifier"], r["source"], r) for r in remote]
        rows.sort(key=_Row.position)
    if bugs.on("result-window"):
        rows = rows[:200]
    if cursor:
        rows = _after(rows, *cursor)

    page = rows[:size]
    response: Object = {"results": [row.result() for row in page]}
    if mode == "referrals":
        response["referrals"] = [peer.referral()] if peer else []
    if paging.has_more(len(rows) - size):
        response["pageToken"] = paging.encode(
            scope, page[-1].score, page[-1].identifier
        )
    return response
