"""The catalogue of switchable bugs, and the switch."""

AREAS: dict[str, dict[str, str]] = {
    "ingestion": {
        "key-nocase": "The primary key ignores case, so identifiers that differ only in case overwrite each other.",
        "stale-postings": "Publishing an entry again leaves the words of its earlier text in the search index.",
        "three-queries": "Only the first three representative queries of an entry are indexed.",
        "shared-term-cache": "Expanded terms are cached across entries, so a prefix keeps the namespace of the first entry that used it.",
        "nulls-dropped": "The storage layer drops null members, which alters inline data and metadata.",
    },
    "search": {
        "cache-ignores-context": "The result cache is keyed without the query's @context, so a rebound prefix gets an earlier query's results.",
        "boost-overflow": "The bonus for an exact name is added after clamping and lifts the score above 100.",
        "ascii-tokens": "The tokenizer knows only ASCII, so text in other scripts finds nothing.",
        "filter-after-top-k": "Search applies the filter to the 100 best text matches only.",
        "entry-shadows-result": "An entry's own score or source member replaces the one the registry computes.",
    },
    "filters": {
        "like-wildcards": "An underscore or percent sign in a filter value acts as a wildcard.",
        "path-first-element": "A dot path that crosses an array of objects looks only at the first object.",
        "iri-split-at-dot": "A key is cut at its first dot, so a term written as a full IRI matches nothing.",
        "context-first-object": "Of an @context array, only the first object is applied.",
        "same-iri-overwrites": "Of two filter keys that resolve to the same IRI, only the last is enforced.",
        "publisher-suffix": "The publisher filter also matches any domain that ends with the value.",
    },
    "paging": {
        "cursor-skips-ties": "The Search cursor compares scores only, so entries that tie across a page boundary are skipped.",
        "last-item-lost": "No page token is given when exactly one result remains.",
        "offset-unclamped": "List clamps an oversized page to 100 but advances by the size that was asked for.",
        "result-window": "Search paging ends silently after 200 results.",
    },
    "explore": {
        "counts-occurrences": "A value that occurs twice in one entry is counted twice in its bucket.",
        "other-counts-buckets": "otherCount gives the number of buckets beyond the limit instead of their entries.",
        "explore-no-cutoff": "Explore counts weak text matches that Search cuts off.",
        "limit-carries-over": "A facet without a limit inherits the limit of the facet before it.",
        "native-bucket-values": "Buckets of numbers and booleans have values that are not strings.",
    },
    "list": {
        "offset-ignored": "updatedAfter compares wall-clock times and ignores their UTC offsets.",
        "ascii-name-fold": "The displayName filter ignores case for ASCII letters only.",
        "and-inside-quotes": "The filter is split at the word AND even inside a quoted value.",
        "total-shrinks": "On later pages total counts only the entries from that page on.",
        "one-direction": "With several sort fields, the direction of the last applies to them all.",
    },
    "errors": {
        "bad-utf8-500": "A body that is not valid UTF-8 gets 500 instead of 400.",
        "bad-token-500": "A page token that is valid base64 but does not hold JSON gets 500 instead of 400.",
        "unread-body": "A 401 or 404 leaves the request body unread, which corrupts the next request on the connection.",
        "unbalanced-quote": "Query text with an unbalanced double quote breaks the phrase parser and gets 500.",
    },
    "federation": {
        "context-not-forwarded": "The query sent to the peer lacks its @context.",
        "source-overwritten": "Results that the peer got from another registry are attributed to the peer.",
        "merge-ignores-kind": "The merge drops peer results whose identifier differs from a local one only in its kind.",
        "peer-first-page": "The peer's page token is not followed, so its later results never appear.",
        "peer-html-500": "A peer that answers 200 with something other than JSON fails the whole search.",
        "peer-as-fallback": "The peer is asked only when the local results do not fill one page.",
    },
}

CATALOGUE: dict[str, str] = {
    name: sentence for area in AREAS.values() for name, sentence in area.items()
}

_active: str | None = None


def activate(name: str | None) -> None:
    """Switch on one bug for this process, or none."""
    global _active
    _active = name


def on(name: str) -> bool:
    """Tell whether the named bug is switched on."""
    if name not in CATALOGUE:
        raise KeyError(name)
    return name == _active
