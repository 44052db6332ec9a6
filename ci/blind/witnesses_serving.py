"""Witnesses for the bugs of Explore, List, errors and federation."""

from typing import Any

from rig import TOKEN, Rig, entry, many, names, remote
from witness import ONE, witness


@witness(clean=1, buggy=2)
def counts_occurrences(rig: Rig) -> Any:
    rig.publish(entry("a", tags=["p", "p"]))
    return rig.facets({"field": "tags"})["tags"]["buckets"][0]["count"]


@witness(clean=2, buggy=1)
def other_counts_buckets(rig: Rig) -> Any:
    rig.publish(*(entry(f"e{n}", version=v) for n, v in enumerate("11122")))
    return rig.facets({"field": "version", "limit": 1})["version"]["otherCount"]


@witness(clean=(0, 0), buggy=(0, 1))
def explore_no_cutoff(rig: Rig) -> Any:
    rig.publish(entry("a"))
    query = {"text": "weather proof paint garden fence panels"}
    buckets = rig.facets({"field": "type"}, query=query)["type"]["buckets"]
    return len(rig.search(query)), len(buckets)


@witness(clean=2, buggy=1)
def limit_carries_over(rig: Rig) -> Any:
    rig.publish(entry("a", tags=["p", "q"]))
    facets = rig.facets({"field": "type", "limit": 1}, {"field": "tags"})
    return len(facets["tags"]["buckets"])


@witness(clean="3", buggy=3)
def native_bucket_values(rig: Rig) -> Any:
    rig.publish(entry("a", metadata={"n": 3}))
    return rig.facets({"field": "metadata.n"})["metadata.n"]["buckets"][0]["value"]


@witness(clean=0, buggy=1)
def offset_ignored(rig: Rig) -> Any:
    rig.publish(entry("a", updatedAt="2026-01-01T05:00:00+09:00"))
    return rig.agents(filter="updatedAfter > '2026-01-01T00:00:00Z'")["total"]


@witness(clean=1, buggy=0)
def ascii_name_fold(rig: Rig) -> Any:
    rig.publish(entry("a", displayName="Écho"))
    return rig.agents(filter="displayName = 'écho'")["total"]


@witness(clean=200, buggy=400)
def and_inside_quotes(rig: Rig) -> Any:
    rig.publish(entry("a", displayName="Sun and Rain"))
    return rig.call("GET", "/agents?filter=displayName%3D%27Sun+and+Rain%27")[0]


@witness(clean=4, buggy=2)
def total_shrinks(rig: Rig) -> Any:
    rig.publish(*many(4))
    return rig.agents(pageToken=rig.agents(pageSize=2)["pageToken"])["total"]


@witness(clean=["b", "a", "c"], buggy=["c", "b", "a"])
def one_direction(rig: Rig) -> Any:
    rig.publish(entry("a"), entry("b"), entry("c", type="text/markdown"))
    return names(rig.agents(orderBy="type, displayName DESC")["items"])


@witness(clean=400, buggy=500)
def bad_utf8_500(rig: Rig) -> Any:
    return rig.call("POST", "/search", b'{"query": {"text": "caf\xe9"}}')[0]


@witness(clean=400, buggy=500)
def bad_token_500(rig: Rig) -> Any:
    return rig.call("GET", "/agents?pageToken=aGVsbG8")[0]


@witness(clean=[401, 200], buggy=[401, 400])
def unread_body(rig: Rig) -> Any:
    body = {"query": {"text": "weather"}}
    return [rig.call("POST", "/search", body, token)[0] for token in ("old", TOKEN)]


@witness(clean=200, buggy=500)
def unbalanced_quote(rig: Rig) -> Any:
    return rig.call("POST", "/search", {"query": {"text": 'print a 6" photo'}})[0]


@witness(clean=ONE, buggy=None)
def context_not_forwarded(rig: Rig) -> Any:
    rig.found({"x:tier": "gold"}, ONE)
    return rig.peer.requests[0]["query"].get("@context")


@witness(clean=True, buggy=False)
def source_overwritten(rig: Rig) -> Any:
    rig.peer.script = lambda _: {"results": [remote("a")]}
    return rig.search()[0]["source"] == remote("a")["source"]


@witness(clean=["a:skill", "a"], buggy=["a"])
def merge_ignores_kind(rig: Rig) -> Any:
    rig.publish(entry("a"))
    rig.peer.script = lambda _: {"results": [remote("a:skill")]}
    return names(rig.search())


@witness(clean=["a", "b"], buggy=["a"])
def peer_first_page(rig: Rig) -> Any:
    first = {"results": [remote("a")], "pageToken": "next"}
    second = {"results": [remote("b")]}
    rig.peer.script = lambda request: second if "pageToken" in request else first
    return names(rig.search())


@witness(clean=200, buggy=500)
def peer_html_500(rig: Rig) -> Any:
    rig.peer.script = lambda _: b"<html>Back soon</html>"
    return rig.call("POST", "/search", {"query": {"text": "weather"}})[0]


@witness(clean=3, buggy=2)
def peer_as_fallback(rig: Rig) -> Any:
    rig.publish(*many(2))
    rig.peer.script = lambda _: {"results": [remote("a")]}
    return len(rig.search(pageSize=2))
