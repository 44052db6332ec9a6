"""Vectors on the edges of RFC 8785, where a plain JSON writer signs other bytes."""

import json
import unicodedata

import rfc8785
from draft import (
    SUBJECT,
    Draft,
    Edit,
    Topic,
    both,
    compact,
    forged,
    put,
    respell,
    tamper,
)
from keys import Json
from signatures import note


def miswritten(old: str, new: str) -> Edit:
    """Signs something that is nearly the canonical form."""

    def canonical(value: Json) -> bytes:
        text = rfc8785.dumps(value).decode()
        assert old in text, old
        return text.replace(old, new).encode()

    return forged(put("canonical", canonical))


def canonical_form() -> Topic:
    t = Topic("jcs", Draft(SUBJECT), requirement="sig.reject-tampered")
    t.valid(
        "spacing",
        "Spacing and CRLF are not signed.",
        put(
            "write", lambda entry: json.dumps(entry, indent="\t").replace("\n", "\r\n")
        ),
    )
    t.valid(
        "key-order",
        "The order of members is not signed.",
        put("write", lambda entry: json.dumps(entry, sort_keys=True)),
    )
    t.invalid(
        "signed-as-written",
        "A signature over unsorted members is refused.",
        forged(put("canonical", lambda value: compact(value).encode())),
    )
    astral = note({"\uff5e": 1, "\U0001f30a": 2})
    t.valid("utf-16-order", "Names sort by UTF-16 code unit.", astral)
    t.invalid(
        "code-point-order",
        "A signature over names sorted by code point is refused.",
        astral,
        miswritten('"\U0001f30a":2,"\uff5e":1', '"\uff5e":1,"\U0001f30a":2'),
    )
    t.valid(
        "digit-names",
        "Names that look like numbers sort as text.",
        note({"9": 0, "10": 0, "a": 0, "B": 0, "": 0}),
    )
    t.valid(
        "escaped-names",
        "Names sort before they are escaped.",
        note({"A": 0, "\n": 0, '"': 0, "#": 0}),
    )
    for name, value, written, right in [
        ("whole-number", 1, "1.0", "1"),
        ("exponent", 100, "1E2", "100"),
        ("negative-zero", 0, "-0", "0"),
        ("large-number", 1e21, "1000000000000000000000", "1e+21"),
        ("below-large-number", 1e20, "1e+20", "100000000000000000000"),
        ("small-number", 1e-7, "1e-07", "1e-7"),
        ("above-small-number", 1e-6, "1e-06", "0.000001"),
        ("shortest-digits", 0.1, "0.10000000000000001", "0.1"),
    ]:
        spelt = both(
            note(value), respell(f'"note":{compact(value)}', f'"note":{written}')
        )
        t.valid(name, f"{written} is signed as {right}.", spelt)
        t.invalid(
            f"{name}-as-written",
            f"A signature over {written} is refused.",
            spelt,
            miswritten(f'"note":{right}', f'"note":{written}'),
        )
    escaped = both(
        note("\xe9\U0001f30a/"), respell("\xe9\U0001f30a/", r"\u00E9\ud83c\udf0a\/")
    )
    t.valid("needless-escapes", "Needless escapes are undone before signing.", escaped)
    t.invalid(
        "escapes-kept",
        "A signature over escaped letters is refused.",
        escaped,
        miswritten("\xe9", r"\u00e9"),
    )
    controls = note('\b\t\n\f\r"\\\x00\x1f\x7f\u2028<&')
    t.valid(
        "control-characters",
        "Only controls, quotes and backslashes are escaped.",
        controls,
    )
    t.invalid(
        "upper-case-escape",
        "A signature over an upper-case escape is refused.",
        controls,
        miswritten("u001f", "u001F"),
    )
    apart = "mare\u0301e"
    joined = unicodedata.normalize("NFC", apart)
    t.valid("decomposed", "Text is signed without being normalised.", note(apart))
    t.invalid(
        "normalised",
        "A signature over normalised text is refused.",
        note(apart),
        miswritten(apart, joined),
    )
    t.valid("replacement-character", "U+FFFD can be signed.", note("\ufffd"))
    t.invalid(
        "lone-surrogate",
        "A lone surrogate has no canonical form.",
        note("\ufffd"),
        forged(respell("\ufffd", r"\ud800")),
    )
    t.valid(
        "empty-values",
        "Null and empty values are signed.",
        note([None, {}, [], "", False]),
    )
    t.invalid(
        "array-order",
        "The order of an array is signed.",
        note([None, {}, [], "", False]),
        tamper(note([False, {}, [], "", None])),
    )
    t.invalid(
        "null-added", "Adding a null member breaks the signature.", tamper(note(None))
    )
    return t
