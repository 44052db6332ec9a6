"""GET /agents."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qsl

import bugs
import listfilter
import paging
from store import Record, Snapshot
from wire import Object, as_integer, invalid

SortKey = Callable[[Record], Any]


def _string(term: str) -> SortKey:
    return lambda r: value if isinstance(value := r.entry.get(term), str) else None


_SORT_KEYS: dict[str, SortKey] = {
    "identifier": lambda r: r.identifier,
    "displayName": lambda r: r.folded_name,
    "type": _string("type"),
    "version": _string("version"),
    "publisherId": lambda r: r.publisher,
    "createdAt": lambda r: r.created,
    "updatedAt": lambda r: r.updated,
}
_SORT_ALIASES = {
    "name": "displayName",
    "publisher": "publisherId",
    "created_at": "createdAt",
    "updated_at": "updatedAt",
}
_SORT_FIELD = re.compile(r"(\w+)(?:\s+(ASC|DESC))?", re.IGNORECASE)


def _order(expression: str) -> list[tuple[SortKey, bool]]:
    order = []
    for part in expression.split(",") if expression.strip() else []:
        found = _SORT_FIELD.fullmatch(part.strip())
        key = _SORT_KEYS.get(_SORT_ALIASES.get(found[1], found[1])) if found else None
        if not found or not key:
            raise invalid(f"orderBy cannot sort by {part.strip()!r}.")
        order.append((key, (found[2] or "").upper() == "DESC"))
    if bugs.on("one-direction"):
        return [(key, order[-1][1]) for key, _ in order]
    return order


def _sorted(records: list[Record], order: list[tuple[SortKey, bool]]) -> list[Record]:
    """Sort stably; records that lack a field come last in either direction."""
    for key, descending in reversed(order):
        having = [record for record in records if key(record) is not None]
        lacking = [record for record in records if key(record) is None]
        records = sorted(having, key=key, reverse=descending) + lacking
    return records


def _parameters(query_string: str) -> dict[str, str]:
    try:
        return dict(parse_qsl(query_string, keep_blank_values=True, errors="strict"))
    except ValueError as error:
        raise invalid("The query string is not valid UTF-8.") from error


def agents(query_string: str, snapshot: Snapshot) -> Object:
    """Answer with one page of entries, in identifier order unless told otherwise."""
    parameters = _parameters(query_string)
    expression = parameters.get("filter", "")
    order_by = parameters.get("orderBy", "")
    digits = parameters.get("pageSize", "20")
    number = int(digits) if re.fullmatch(r"[0-9]{1,30}", digits) else None
    requested = as_integer(number, "pageSize", 1)
    size = min(requested, paging.MAX_PAGE_SIZE)
    scope = paging.fingerprint("list", expression, order_by)
    token = parameters.get("pageToken")
    start = paging.decode(scope, token)[0] if token else 0

    records = list(snapshot.records)
    for test in listfilter.parse(expression):
        records = list(filter(test, records))
    records = _sorted(records, _order(order_by))

    response: Object = {
        "items": [record.entry for record in records[start : start + size]],
        "total": len(records[start:] if bugs.on("total-shrinks") else records),
    }
    end = start + (requested if bugs.on("offset-unclamped") else size)
    if paging.has_more(len(records) - end):
        response["pageToken"] = paging.encode(scope, end)
    return response
