"""The filter expression of List: `field = 'value' AND field > 'value'`."""

import re
from collections.abc import Callable
from datetime import datetime

import bugs
from store import Record, timestamp
from wire import invalid

Test = Callable[[Record], bool]

_QUOTED = r"""'(?:[^'\\]|\\.|'')*'|"(?:[^"\\]|\\.)*\""""
_CLAUSE = re.compile(rf"(\w+)\s*(>=|=|>)\s*((?:{_QUOTED})(?:\s*,\s*(?:{_QUOTED}))*)")
_AND = re.compile(r"\s+AND\s+", re.IGNORECASE)


def _unquote(literal: str) -> str:
    escape = r"\\(.)|'(')" if literal[0] == "'" else r"\\(.)"
    return re.sub(escape, lambda found: found[0][1], literal[1:-1])


def _clauses(expression: str) -> list[re.Match[str]]:
    clauses = []
    position = 0
    while True:
        end = len(expression)
        if bugs.on("and-inside-quotes") and (cut := _AND.search(expression, position)):
            end = cut.start()
        clause = _CLAUSE.match(expression, position, end)
        if not clause:
            raise invalid(f"filter needs a comparison at character {position + 1}.")
        clauses.append(clause)
        if clause.end() == len(expression):
            return clauses
        joint = _AND.match(expression, clause.end())
        if not joint:
            raise invalid(f"filter needs AND after character {clause.end()}.")
        position = joint.end()


def _later(moment: datetime | None, bound: datetime, inclusive: bool) -> bool:
    return moment is not None and (moment >= bound if inclusive else moment > bound)


def _time_test(field: str, operator: str, values: list[str]) -> Test:
    bound = timestamp(values[0])
    if bound is None or len(values) > 1:
        raise invalid(f"{field} needs one ISO 8601 timestamp.")
    inclusive = operator == ">="
    if field == "createdAfter":
        return lambda r: _later(r.created, bound, inclusive)
    if bugs.on("offset-ignored"):
        return lambda r: _later(
            r.updated.replace(tzinfo=bound.tzinfo) if r.updated else None,
            bound,
            inclusive,
        )
    return lambda r: _later(r.updated, bound, inclusive)


def _ascii_lower(text: str) -> bytes:
    return text.encode(errors="replace").lower()


def _name_test(values: list[str]) -> Test:
    # A name can contain commas, so the whole value counts as well as its parts.
    names = values + _split(values)
    if bugs.on("ascii-name-fold"):
        lowered = set(map(_ascii_lower, names))
        return lambda r: _ascii_lower(r.name) in lowered
    folded = {name.casefold() for name in names}
    return lambda r: r.folded_name in folded


def _split(values: list[str]) -> list[str]:
    return [part.strip() for value in values for part in value.split(",")]


def _test(clause: re.Match[str]) -> Test:
    field, operator, literals = clause.groups()
    values = [_unquote(literal) for literal in re.findall(_QUOTED, literals)]
    if field in ("createdAfter", "updatedAfter"):
        return _time_test(field, operator, values)
    if field not in ("displayName", "type", "publisherId"):
        raise invalid(f"filter has an unknown field {field!r}.")
    if operator != "=":
        raise invalid(f"{field} can only be compared with =.")
    if field == "displayName":
        return _name_test(values)
    wanted = _split(values)
    if field == "type":
        return lambda r: r.entry.get("type") in wanted
    return lambda r: r.publisher in wanted


def parse(expression: str) -> list[Test]:
    """Give the tests that a record must all pass."""
    expression = expression.strip()
    return [_test(clause) for clause in _clauses(expression)] if expression else []
