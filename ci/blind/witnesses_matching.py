"""Witnesses for the bugs of ingestion, search, filters and paging."""

from typing import Any

from rig import Rig, entry, many, names
from witness import ONE, TWO, witness


@witness(clean=["Map", "map"], buggy=["map"])
def key_nocase(rig: Rig) -> Any:
    rig.publish(entry("Map"), entry("map"))
    return names(rig.search())


@witness(clean=[], buggy=["a"])
def stale_postings(rig: Rig) -> Any:
    rig.publish(entry("a", description="tides"))
    rig.publish(entry("a", description="winds"))
    return names(rig.search({"text": "tides"}))


@witness(clean=["a"], buggy=[])
def three_queries(rig: Rig) -> Any:
    rig.publish(entry("a", representativeQueries=["sun", "rain", "fog", "hail"]))
    return names(rig.search({"text": "hail"}))


@witness(clean=["b"], buggy=[])
def shared_term_cache(rig: Rig) -> Any:
    rig.publish(
        entry("a", {"@context": ONE, "x:tier": "gold"}),
        entry("b", {"@context": TWO, "x:tier": "gold"}),
    )
    return rig.found({"x:tier": "gold"}, TWO)


@witness(clean={"default": None}, buggy={})
def nulls_dropped(rig: Rig) -> Any:
    rig.publish(entry("a", data={"default": None}))
    return rig.search()[0]["data"]


@witness(clean=[["a"], []], buggy=[["a"], ["a"]])
def cache_ignores_context(rig: Rig) -> Any:
    rig.publish(entry("a", {"@context": ONE, "x:tier": "gold"}))
    return [rig.found({"x:tier": "gold"}, context) for context in (ONE, TWO)]


@witness(clean=100, buggy=105)
def boost_overflow(rig: Rig) -> Any:
    rig.publish(entry("a", displayName="Storm Watch"))
    return rig.search({"text": "storm watch"})[0]["score"]


@witness(clean=["a"], buggy=[])
def ascii_tokens(rig: Rig) -> Any:
    rig.publish(entry("a", representativeQueries=["прогноз погоды", "ветер"]))
    return names(rig.search({"text": "прогноз погоды"}))


@witness(clean=["z"], buggy=[])
def filter_after_top_k(rig: Rig) -> Any:
    rig.publish(*many(100), entry("z", tags=["rare"]))
    return rig.found({"tags": "rare"})


@witness(clean=85, buggy="A+")
def entry_shadows_result(rig: Rig) -> Any:
    rig.publish(entry("a", score="A+"))
    return rig.search()[0]["score"]


@witness(clean=["a"], buggy=["a", "b"])
def like_wildcards(rig: Rig) -> Any:
    rig.publish(entry("a", tags=["get_map"]), entry("b", tags=["get-map"]))
    return rig.found({"tags": "get_map"})


@witness(clean=["a"], buggy=[])
def path_first_element(rig: Rig) -> Any:
    claims = [{"type": kind, "uri": "https://acme.example/"} for kind in ("A", "B")]
    trust = {"identity": "https://acme.example", "attestations": claims}
    rig.publish(entry("a", trustManifest=trust))
    return rig.found({"trustManifest.attestations.type": "B"})


@witness(clean=["a"], buggy=[])
def iri_split_at_dot(rig: Rig) -> Any:
    rig.publish(entry("a", {"@context": ONE, "x:tier": "gold"}))
    return rig.found({ONE["x"] + "tier": "gold"})


@witness(clean=["a"], buggy=[])
def context_first_object(rig: Rig) -> Any:
    rig.publish(entry("a", {"@context": [{"y": TWO["x"]}, ONE], "x:tier": "gold"}))
    return rig.found({"x:tier": "gold"}, ONE)


@witness(clean=["a"], buggy=["a", "b"])
def same_iri_overwrites(rig: Rig) -> Any:
    rig.publish(entry("a", tags=["p", "q"]), entry("b", tags=["q"]))
    return rig.found({"tags": "p", "ard:tags": "q"})


@witness(clean=["a"], buggy=["a", "b"])
def publisher_suffix(rig: Rig) -> Any:
    rig.publish(entry("a"), entry("b", identifier="urn:air:notacme.example:b"))
    return rig.found({"publisher": "acme.example"})


@witness(clean=4, buggy=2)
def cursor_skips_ties(rig: Rig) -> Any:
    rig.publish(*many(4))
    return len(rig.search(pageSize=2))


@witness(clean=5, buggy=4)
def last_item_lost(rig: Rig) -> Any:
    rig.publish(*many(5))
    return len(rig.search(pageSize=2))


@witness(clean="e100", buggy="e110")
def offset_unclamped(rig: Rig) -> Any:
    rig.publish(*many(120))
    token = rig.agents(pageSize=110)["pageToken"]
    return names(rig.agents(pageSize=110, pageToken=token)["items"])[0]


@witness(clean=210, buggy=200)
def result_window(rig: Rig) -> Any:
    rig.publish(*many(210))
    return len(rig.search(pageSize=100))
