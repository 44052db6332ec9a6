"""Page tokens: a position, tied to the request that it continues."""

import base64
import binascii
import hashlib
import json
from typing import Any

import bugs
from wire import ApiError, invalid, loads

MAX_PAGE_SIZE = 100


def fingerprint(*parts: Any) -> str:
    """Digest whatever must stay the same from one page to the next."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def has_more(remaining: int) -> bool:
    """Tell whether a page needs a token, given how many items come after it."""
    return remaining > (1 if bugs.on("last-item-lost") else 0)


def encode(scope: str, count: int, identifier: str = "") -> str:
    """Make a token. `count` is a score for Search and an offset for List."""
    raw = json.dumps([scope, count, identifier]).encode()
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


def _foreign() -> ApiError:
    return invalid("pageToken was not issued for this request.")


def decode(scope: str, token: str) -> tuple[int, str]:
    """Give the position in a token that `encode` made for the same scope."""
    try:
        padded = token + "=" * (-len(token) % 4)
        content = loads(base64.b64decode(padded, altchars=b"-_", validate=True))
    except ValueError as error:
        if bugs.on("bad-token-500") and not isinstance(error, binascii.Error):
            raise
        raise _foreign() from error
    match content:
        case [str(issued), int(count), str(identifier)] if (
            issued == scope and count >= 0
        ):
            return count, identifier
    raise _foreign()
