"""The `filter` and `orderBy` of List (ARD 5.3.4 and Appendix A)."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from .entries import Entry, Invalid, publisher, require

CLAUSE = re.compile(
    r"""\s*(\w+)\s*(=|>)\s*('[^']*'|"[^"]*"|[^\s'"]+)(?:\s+AND\s+(?=\S)|\s*$)"""
)


def instant(text: Any) -> float | None:
    try:
        moment = datetime.fromisoformat(text)
    except (TypeError, ValueError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def updated(entry: Entry) -> float:
    return instant(entry.body.get("updatedAt")) or entry.created


ORDERS: dict[str, Callable[[Entry], Any]] = {
    "identifier": lambda entry: entry.identifier,
    "displayName": lambda entry: entry.body["displayName"].casefold(),
    "createdAt": lambda entry: entry.created,
    "updatedAt": updated,
}
ALIASES = {"name": "displayName", "created_at": "createdAt", "updated_at": "updatedAt"}


def condition(field: str, operator: str, value: str) -> Callable[[Entry], bool]:
    choices = {choice.strip() for choice in value.split(",")}
    match field, operator, instant(value):
        case "displayName", "=", _:
            return lambda entry: (
                value.casefold() in entry.body["displayName"].casefold()
            )
        case "type", "=", _:
            return lambda entry: entry.body["type"] in choices
        case "publisherId", "=", _:
            return lambda entry: publisher(entry.body) in choices
        case "createdAfter", _, float(since):
            return lambda entry: entry.created > since
        case "updatedAfter", _, float(since):
            return lambda entry: updated(entry) > since
    raise Invalid(f"cannot filter by {field} {operator} {value}")


def select(entries: list[Entry], expression: str, order: str) -> list[Entry]:
    while expression:
        clause = CLAUSE.match(expression)
        if not clause:
            raise Invalid(
                "filter is not of the form: field = 'value' AND field > 'value'"
            )
        field, operator, value = clause.groups()
        value = value[1:-1] if value[0] in "'\"" else value
        entries = list(filter(condition(field, operator, value), entries))
        expression = expression[clause.end() :]
    entries = sorted(entries, key=ORDERS["identifier"])
    for part in reversed(order.split(",") if order else []):
        field, _, direction = part.strip().partition(" ")
        field, direction = ALIASES.get(field, field), direction.strip().upper()
        require(
            field in ORDERS and direction in ("", "ASC", "DESC"),
            f"cannot order by {part}",
        )
        entries.sort(key=ORDERS[field], reverse=direction == "DESC")
    return entries
