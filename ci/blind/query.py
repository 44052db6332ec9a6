"""The query object that Search and Explore share, and the set it matches."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

import bugs
import relevance
from store import Hit, Record
from terms import PUBLISHER, Context, Path, spelled
from wire import Object, as_object, as_string, invalid

_MAX_KEY_LENGTH = 1024

Constraint = tuple[Path, Callable[[str], bool]]


@dataclass(frozen=True)
class Query:
    """A checked query. Its text is empty if it has none."""

    raw: Object
    context: Context
    text: str
    constraints: list[Constraint]

    def rated(self, records: Iterable[Record], cutoff: int) -> list[Hit]:
        """Give the records that are relevant to the text, best first."""
        if not self.text:
            return [(0, record) for record in records]
        text = relevance.Text(self.text)
        hits = [(text.score(r.weights, r.folded_name), r) for r in records]
        return sorted((h for h in hits if h[0] >= cutoff), key=lambda h: -h[0])

    def filtered(self, hits: list[Hit]) -> list[Hit]:
        """Keep the hits that meet every constraint."""
        for path, accepts in self.constraints:
            hits = [
                h for h in hits if any(map(accepts, map(spelled, h[1].node.at(path))))
            ]
        return hits


def resolve(context: Context, key: str) -> Path:
    """Check and resolve a filter key or facet field."""
    if not 0 < len(key) <= _MAX_KEY_LENGTH:
        raise invalid(f"A term path must have 1 to {_MAX_KEY_LENGTH} characters.")
    return context.path(key)


def _like(value: str) -> str:
    return re.sub(r"[*?\[]", r"[\g<0>]", value).replace("%", "*").replace("_", "?")


def _constraint(context: Context, key: str, given: Any) -> Constraint:
    values = given if isinstance(given, list) else [given]
    wanted = frozenset(as_string(v, f"A value of filter {key!r}") for v in values)
    path = resolve(context, key)
    if path == ((PUBLISHER, None),) and bugs.on("publisher-suffix"):
        return path, lambda value: value.endswith(tuple(wanted))
    if bugs.on("like-wildcards"):
        patterns = [_like(value) for value in wanted]
        return path, lambda value: any(fnmatchcase(value, p) for p in patterns)
    return path, wanted.__contains__


def parse(given: Any) -> Query:
    """Check the query member of a request."""
    raw = as_object(given, "query", ("@context", "text", "filter"))
    local = raw.get("@context", {})
    if not isinstance(local, str | dict | list):
        raise invalid("@context must be a string, an object or an array.")
    context = Context(local)
    text = as_string(raw.get("text", ""), "text").strip()
    constraints = [
        _constraint(context, key, values)
        for key, values in as_object(raw.get("filter", {}), "filter").items()
    ]
    if bugs.on("same-iri-overwrites"):
        constraints = list({c[0][-1:]: c for c in constraints}.values())
    return Query(raw, context, text, constraints)
