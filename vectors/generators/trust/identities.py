"""Vectors on how an identity leads to a key, and whether it is the publisher's."""

import itertools

import keys
from draft import (
    DID,
    HOST,
    KID,
    SUBJECT,
    Draft,
    Topic,
    as_multikey,
    both,
    drop,
    method,
    put,
)

JWKS = f"https://{HOST}/keys/jwks.json"


def with_parity(bits: int, parity: int) -> keys.Key:
    """A compressed point keeps no more of y than that."""
    tried = (keys.elliptic(f"multikey {n}", bits) for n in itertools.count())
    return next(it for it in tried if it.public_key().public_numbers().y % 2 == parity)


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
    t.requirement = "sig.key-authorised"
    t.either(
        "did-authentication-only",
        "The scheme asks for no relationship, and a key for authentication signs.",
        drop("did.assertionMethod"),
        put("did.authentication", [KID]),
    )
    t.valid(
        "did-also-key-agreement",
        "A key for assertion may have other relationships too.",
        put("did.keyAgreement", [KID]),
    )
    t.invalid(
        "did-key-agreement-only",
        "A key that is only for key agreement is refused.",
        drop("did.assertionMethod"),
        put("did.keyAgreement", [KID]),
    )
    embedded = both(
        drop("did.verificationMethod"), put("did.authentication", [t.start.method])
    )
    t.either(
        "did-embedded-elsewhere",
        "DID Core lets assertionMethod refer to a method of another relationship.",
        embedded,
    )
    t.invalid(
        "did-embedded-for-authentication",
        "A method embedded for authentication serves nothing else.",
        embedded,
        drop("did.assertionMethod"),
    )
    for name, alg, key in [
        ("ed25519", "EdDSA", new),
        ("p256-even", "ES256", with_parity(256, 0)),
        ("p256-odd", "ES256", with_parity(256, 1)),
        ("p384-even", "ES384", with_parity(384, 0)),
        ("p384-odd", "ES384", with_parity(384, 1)),
    ]:
        t.either(
            f"did-multikey-{name}",
            "The scheme does not say which forms of a key a verifier has to read.",
            as_multikey,
            on=Draft(SUBJECT, alg, key=key),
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
