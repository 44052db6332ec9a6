"""Vectors on the JWS header of did-web-v1, and on the key that it names."""

import base64

import keys
from draft import (
    DID,
    DID_WEB,
    HOST,
    KID,
    Draft,
    Edit,
    Topic,
    as_multikey,
    both,
    compact,
    drop,
    forged,
    method,
    put,
    tamper,
)
from signatures import DER
from spiffe import ROOT, pem

FERRY = "did:web:ferry.example"


def named(kid: str) -> Edit:
    """Renames the key everywhere, so that only the form of the name can be at fault."""
    return both(
        put("header.kid", kid), put("method.id", kid), put("did.assertionMethod", [kid])
    )


def header(t: Topic) -> None:
    t.requirement = "sig.reject-alg"
    for alg in ("EdDSA", "ES384", "RS256"):
        t.invalid(alg.lower(), f"{alg} is outside did-web-v1.", on=Draft(DID_WEB, alg))
    t.requirement = "sig.reject-tampered"
    t.invalid("der", "A signature in DER is refused.", DER)
    t.invalid(
        "issue-time-changed",
        "The signature object is signed, but for its jws.",
        tamper(put("manifest.signature.issuedAt", "2026-02-01T00:00:00Z")),
    )
    t.requirement = "sig.header"
    t.invalid("no-typ", "A header with no typ is refused.", drop("header.typ"))
    t.invalid(
        "catalog-typ",
        "The typ of a catalog's signature is refused.",
        put("header.typ", "ai-catalog+jws"),
    )
    certificate = "".join(pem(ROOT).splitlines()[1:-1])
    for name, value in [
        ("b64", True),
        ("jku", f"https://{HOST}/jwks.json"),
        ("jwk", t.start.jwk),
        ("x5u", f"https://{HOST}/chain.pem"),
        ("x5c", [certificate]),
    ]:
        t.invalid(
            f"header-{name}",
            f"A header with {name} is refused.",
            put(f"header.{name}", value),
        )
    t.invalid(
        "unknown-critical",
        "An unknown critical parameter is refused.",
        put("header.tide", "high"),
        put("header.crit", ["tide"]),
    )
    t.invalid("no-kid", "A header with no kid is refused.", drop("header.kid"))
    t.invalid(
        "kid-relative",
        "A kid that is a fragment alone is refused.",
        put("header.kid", "#k1"),
    )
    for name, kid in [
        ("no-fragment", DID),
        ("empty-fragment", f"{DID}#"),
        ("bad-escape", f"{DID}#k%1"),
        ("path", f"{DID}/keys#k1"),
        ("query", f"{DID}?versionId=1#k1"),
        ("other-did", f"{FERRY}#k1"),
    ]:
        t.invalid(f"kid-{name}", f"The kid {kid} is refused.", named(kid))


def key(t: Topic) -> None:
    t.requirement = "sig.key-authorised"
    good, spare = t.start.method, method(f"{DID}#k0", keys.elliptic("retired"))
    t.invalid(
        "document-of-another-did",
        "A DID document with another id is refused.",
        put("did.id", FERRY),
    )
    t.invalid(
        "method-twice",
        "Two methods with the kid are refused.",
        put("did.verificationMethod", [good, good]),
    )
    t.invalid(
        "method-twice-relative",
        "Ids are resolved before they are counted.",
        put("did.verificationMethod", [good, {**good, "id": "#k1"}]),
    )
    t.invalid(
        "method-twice-embedded",
        "An embedded method is counted too.",
        put("did.assertionMethod", [good]),
    )
    t.invalid(
        "no-assertion-method",
        "A document with no assertionMethod is refused.",
        drop("did.assertionMethod"),
    )
    t.invalid(
        "authentication-only",
        "A key that is only for authentication is refused.",
        put("did.verificationMethod", [spare, good]),
        put("did.assertionMethod", [spare["id"]]),
        put("did.authentication", [KID]),
    )
    t.invalid(
        "other-controller",
        "A key with another controller is refused.",
        put("method.controller", FERRY),
    )
    t.invalid(
        "no-controller",
        "A key with no controller is refused.",
        drop("method.controller"),
    )
    t.invalid(
        "no-public-key-jwk",
        "A method with no publicKeyJwk is refused.",
        drop("method.publicKeyJwk"),
    )
    t.invalid("multikey", "A key in another form than a JWK is refused.", as_multikey)
    scalar = keys.elliptic("publisher").private_numbers().private_value
    t.invalid(
        "key-private",
        "A key with its private part is refused.",
        put("jwk.d", keys.b64(keys.octets(scalar, 256))),
    )
    y = int.from_bytes(base64.urlsafe_b64decode(t.start.jwk["y"] + "="))
    t.invalid(
        "key-off-curve",
        "A point that is not on the curve is refused.",
        forged(put("jwk.y", keys.b64(keys.octets(y ^ 2, 256)))),
    )
    t.invalid(
        "key-other-type",
        "A key whose kty is not EC is refused.",
        forged(put("jwk.kty", "OKP")),
    )
    t.invalid(
        "key-other-curve",
        "A key whose crv is not P-256 is refused.",
        forged(put("jwk.crv", "secp256k1")),
    )
    t.requirement = "trust.reject-unproven"
    t.invalid(
        "key-removed",
        "A key that has left the document stops verifying.",
        forged(put("did.verificationMethod", [spare])),
        put("did.assertionMethod", [spare["id"]]),
    )
    t.requirement = "sig.key-authorised"
    for member, right, wrong in [
        ("alg", "ES256", "ES384"),
        ("use", "sig", "enc"),
        ("key_ops", ["verify"], ["deriveKey"]),
    ]:
        name = f"key-{member.removeprefix('key_')}"
        t.valid(
            name,
            f"A key's {member} may be {compact(right)}.",
            put(f"jwk.{member}", right),
        )
        t.invalid(
            f"{name}-other",
            f"A key whose {member} is {compact(wrong)} is refused.",
            put(f"jwk.{member}", wrong),
        )
    t.valid("key-own-kid", "A kid inside the JWK is ignored.", put("jwk.kid", "other"))
    t.valid(
        "method-relative",
        "Relative ids are resolved.",
        put("method.id", "#k1"),
        put("did.assertionMethod", ["#k1"]),
    )
    t.valid(
        "method-embedded",
        "A method may be embedded in assertionMethod.",
        drop("did.verificationMethod"),
        put("did.assertionMethod", [good]),
    )
    t.valid(
        "method-in-two-relationships",
        "A method may be embedded in another relationship too.",
        drop("did.verificationMethod"),
        put("did.assertionMethod", [good]),
        put("did.authentication", [good]),
    )
    t.either(
        "method-embedded-elsewhere",
        "DID Core lets assertionMethod refer to a method of another relationship.",
        drop("did.verificationMethod"),
        put("did.authentication", [good]),
    )
    t.valid(
        "method-second",
        "The kid picks one method of several.",
        put("did.verificationMethod", [spare, good]),
        put("did.assertionMethod", [spare["id"], KID]),
    )
