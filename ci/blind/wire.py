"""JSON decoding, shape checks and the errors they raise."""

import json
import math
from collections.abc import Collection
from typing import Any

import bugs

Object = dict[str, Any]


class ApiError(Exception):
    """A failure that is reported to the client in an error envelope."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.envelope: Object = {"errorCode": code, "message": message}


def invalid(message: str) -> ApiError:
    """Make the error for a request that the client got wrong."""
    return ApiError(400, "INVALID_ARGUMENT", message)


def _finite(literal: str) -> float:
    number = float(literal)
    if not math.isfinite(number):
        raise ValueError(f"{literal} is not a finite number")
    return number


def loads(raw: bytes) -> Any:
    """Decode strict JSON in UTF-8; raise ValueError for anything else."""
    try:
        return json.loads(raw.decode(), parse_constant=_finite, parse_float=_finite)
    except RecursionError as error:
        raise ValueError("nested too deeply") from error


def request_json(raw: bytes) -> Any:
    """Decode a request body."""
    try:
        return loads(raw)
    except ValueError as error:
        if isinstance(error, UnicodeDecodeError) and bugs.on("bad-utf8-500"):
            raise
        raise invalid(f"The body is not valid JSON: {error}") from error


def as_object(value: Any, what: str, members: Collection[str] | None = None) -> Object:
    """Require an object, with no members but `members` if those are given."""
    if not isinstance(value, dict):
        raise invalid(f"{what} must be an object.")
    if members is not None:
        for name in value:
            if name not in members:
                raise invalid(f"{what} has an unknown member {name!r}.")
    return value


def as_string(value: Any, what: str) -> str:
    """Require a string."""
    if not isinstance(value, str):
        raise invalid(f"{what} must be a string.")
    return value


def as_integer(value: Any, what: str, minimum: int) -> int:
    """Require a whole number of at least `minimum`."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, int) or value < minimum:
        raise invalid(f"{what} must be an integer of at least {minimum}.")
    return value
