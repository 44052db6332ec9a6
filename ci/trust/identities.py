"""Vectors on how an identity leads to a key, and whether it is the publisher's."""

import keys
from draft import (
    DID,
    HOST,
    KID,
    SUBJECT,
    Draft,
    Topic,
    drop,
    method,
    put,
)

JWKS = f"https://{HOST}/keys/jwks.json"


def identities() -> Topic:
    def by(identity: str) -> Draft:
        return Draft(SUBJECT, identity=identity)

    t = Topic("identity", Draft(SUBJECT), requirement="trust.reject-unproven")
    old, new = keys.edwards("retired"), t.start.key
    two = put("did.verificationMethod", [method(f"{DID}#k0", old), method(KID, new)])
    t.valid(
        "did-path",
        "A did:web with a path resolves under that path.",
        on=by(f"{DID}:keys:tides"),
    )
    t.valid("did-port", "A did:web may have a port.", on=by(f"{DID}%3A8443"))
    t.valid(
        "did-relative-id", "A method's id may be relative.", put("method.id", "#k1")
    )
    t.valid(
        "did-relative-kid", "A kid may be a fragment alone.", put("header.kid", "#k1")
    )
    t.valid(
        "did-no-kid",
        "With no kid, any published key may verify.",
        two,
        drop("header.kid"),
    )
    t.valid("did-second-key", "The kid picks one key of several.", two)
    t.invalid(
        "did-unknown-kid",
        "A kid that names no key is refused.",
        two,
        put("header.kid", f"{DID}#k9"),
    )
    t.invalid(
        "other-did-method",
        "A DID with no domain is not verified.",
        put("manifest.identity", "did:example:harbour"),
    )
    t.requirement = "sig.reject-tampered"
    t.invalid(
        "did-kid-of-another-key",
        "Only the key that the kid names counts.",
        two,
        put("header.kid", f"{DID}#k0"),
    )
    t.requirement = "trust.reject-misaligned"
    t.valid("did", "A did:web on the publisher's domain verifies.")
    for name, host in [
        ("prefix", f"not{HOST}"),
        ("suffix", f"{HOST}.ferry.example"),
        ("hyphen", "harbour-example.test"),
        ("other-ending", "harbour.test"),
        ("homograph", "h\u0430rbour.example".encode("idna").decode()),
    ]:
        t.invalid(
            f"look-alike-{name}",
            f"{host} does not line up with {HOST}.",
            on=by(f"did:web:{host}"),
        )
    t.invalid(
        "publisher-in-did-path",
        "A DID's path is no part of its domain.",
        on=by(f"did:web:ferry.example:{HOST}"),
    )
    t.invalid(
        "moved-to-another-publisher",
        "A manifest moved to another publisher is refused.",
        put("entry.identifier", "urn:air:ferry.example:tides"),
    )
    t.either(
        "subdomain",
        "ARD does not say whether a subdomain lines up.",
        on=by(f"did:web:keys.{HOST}"),
        ruling="A55",
    )
    t.start = by(JWKS)
    pair = put("jwks.keys", [{**keys.public_jwk(old), "kid": "k0"}, t.start.jwk])
    t.valid(
        "jwks-no-kid",
        "With no kid, any key of the set may verify.",
        pair,
        drop("header.kid"),
    )
    t.valid("jwks-second-key", "The kid picks one key of a set.", pair)
    t.requirement = "sig.reject-tampered"
    t.invalid(
        "jwks-kid-of-another-key",
        "Only the key that the kid names counts.",
        pair,
        put("header.kid", "k0"),
    )
    t.valid("jwks", "An HTTPS identity is the address of a JWK Set.")
    t.requirement = "trust.reject-unproven"
    t.invalid(
        "jwks-elsewhere",
        "A JWK Set at another address is not used.",
        put("manifest.identity", f"https://{HOST}/other.json"),
    )
    t.invalid("jwks-empty", "An empty JWK Set verifies nothing.", put("jwks.keys", []))
    t.requirement = "trust.reject-misaligned"
    t.invalid(
        "publisher-as-user",
        "The user part of a URL is not its domain.",
        on=by(f"https://{HOST}@ferry.example/jwks.json"),
    )
    t.invalid(
        "publisher-in-url-path",
        "A URL's path is no part of its domain.",
        on=by(f"https://ferry.example/{HOST}"),
    )
    return t
