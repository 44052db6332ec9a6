"""Vectors on the mechanics that all schemes share: the JWS and its algorithms."""

import json
from collections.abc import Iterator

import keys
import rfc8785
from cryptography.hazmat.primitives.asymmetric import ec, ed25519
from draft import (
    BASIC,
    DID_WEB,
    SUBJECT,
    WHOLE,
    Draft,
    Edit,
    Topic,
    bind,
    both,
    compact,
    digest,
    drop,
    forged,
    late,
    put,
    tamper,
)
from keys import Json

ALGORITHMS = ["EdDSA", "ES256", "ES384", "RS256", "PS256", "PS384"]
UNSECURED = forged(put("header.alg", "none"), put("signer", lambda *_: b""))
MAC = forged(put("header.alg", "HS256"), put("alg", "HS256"), put("signer", keys.mac))
DER = forged(put("signer", keys.der))


def stranger(alg: str) -> Edit:
    return forged(put("key", keys.key_for(alg, "stranger")))


def algorithms() -> Topic:
    t = Topic("alg", Draft(SUBJECT))
    for alg in ALGORITHMS:
        t.start, name, t.requirement = (
            Draft(SUBJECT, alg),
            alg.lower(),
            "sig.reject-tampered",
        )
        t.valid(
            f"{name}-basic",
            f"{alg} verifies under manifest-basic.",
            on=Draft(BASIC, alg),
        )
        t.valid(name, f"{alg} verifies under manifest-subject.")
        t.invalid(
            f"{name}-tampered",
            f"A change under {alg} is refused.",
            tamper(put("manifest.issuedAt", "2026-02-01T00:00:00Z")),
        )
        t.invalid(
            f"{name}-wrong-key",
            f"{alg} by an unpublished key is refused.",
            stranger(alg),
        )
        if alg.startswith("ES"):
            t.invalid(f"{name}-der", f"An {alg} signature in DER is refused.", DER)
            zero = bytes(int(alg[2:]) // 4)
            t.invalid(
                f"{name}-zero",
                "A signature whose r and s are zero is refused.",
                forged(put("signer", lambda *_, zero=zero: zero)),
            )
        t.requirement = "sig.reject-alg"
        if alg == "EdDSA":
            t.invalid(
                "key-of-another-type",
                "An Ed25519 signature labelled ES256 is refused.",
                forged(put("header.alg", "ES256")),
            )
            t.invalid(
                "missing",
                "A header with no alg is refused.",
                forged(drop("header.alg")),
            )
            t.invalid(
                "letter-case",
                "The name of an algorithm is case-sensitive.",
                forged(put("header.alg", "eddsa")),
            )
        if alg == "ES256":
            t.invalid(
                "es512",
                "ES512 is outside manifest-subject.",
                on=Draft(SUBJECT, "ES512"),
            )
            t.invalid(
                "key-on-another-curve",
                "ES256 with a P-384 key is refused.",
                forged(),
                on=Draft(SUBJECT, alg, key=keys.key_for("ES384")),
            )
        if alg == "RS256":
            t.invalid(
                "rs512",
                "RS512 is outside manifest-subject.",
                on=Draft(SUBJECT, "RS512"),
            )
            t.invalid(
                "rsa-1024",
                "An RSA key under 2048 bits is refused.",
                on=Draft(SUBJECT, alg, key=keys.modular("short", 1024)),
            )
            t.either(
                "rs512-basic",
                "manifest-basic lists no algorithms.",
                on=Draft(BASIC, "RS512"),
            )
        if alg == "PS256":
            t.invalid(
                "other-padding",
                "An RS256 signature labelled PS256 is refused.",
                forged(put("alg", "RS256")),
            )
    for alg in ("Ed25519", "RS384", "PS512", "ES512"):
        t.either(
            f"{alg.lower()}-basic",
            "manifest-basic lists no algorithms.",
            on=Draft(BASIC, alg),
        )
    return t


def packing() -> Topic:
    t = Topic("jws", Draft(SUBJECT), requirement="sig.reject-tampered")
    t.valid(
        "header-spacing",
        "The header is used as received.",
        put("write_header", lambda header: json.dumps(header, indent=1)),
    )
    t.valid(
        "unknown-parameter",
        "An unknown header parameter is ignored.",
        put("header.tide", "high"),
    )
    t.invalid(
        "header-changed",
        "The header is signed too.",
        put("header.tide", "high"),
        forged(
            put(
                "pack",
                lambda _, __, tail: (
                    f"{keys.b64(compact(t.start.header).encode())}..{tail}"
                ),
            )
        ),
    )
    t.requirement = "sig.header"
    t.invalid(
        "unknown-critical",
        "An unknown critical parameter is refused.",
        put("header.tide", "high"),
        put("header.crit", ["tide"]),
    )
    for encoded in (True, False):
        t.either(
            f"b64-{compact(encoded)}",
            "A verifier may know RFC 7797, or refuse its critical parameter.",
            put("header.b64", encoded),
            put("header.crit", ["b64"]),
        )
    t.invalid(
        "b64-not-boolean",
        "A critical b64 that is no boolean is refused.",
        put("header.b64", "true"),
        put("header.crit", ["b64"]),
    )
    t.invalid(
        "b64-false-not-critical",
        "An unencoded payload that is not declared critical is refused.",
        put("header.b64", False),
    )
    t.invalid(
        "critical-absent",
        "A critical parameter that the header lacks is refused.",
        put("header.crit", ["b64"]),
    )
    t.requirement = "sig.reject-tampered"
    t.valid("detached", "A JWS with an empty middle part verifies.")
    t.invalid(
        "attached",
        "A JWS that carries its payload is refused.",
        put("pack", "{}.{}.{}".format),
    )
    t.invalid(
        "padded", "Padding in base64url is refused.", put("pack", "{0}..{2}==".format)
    )
    t.invalid(
        "fourth-part",
        "A JWS of four parts is refused.",
        put("pack", "{0}..{2}.".format),
    )
    t.invalid(
        "spare-bits",
        "Base64url whose spare bits are set is refused.",
        put(
            "pack", lambda head, _, tail: f"{head}..{tail[:-1]}{chr(ord(tail[-1]) + 1)}"
        ),
    )
    t.invalid(
        "truncated",
        "A signature cut short is refused.",
        forged(put("signer", lambda *given: keys.sign(*given)[:-1])),
    )
    t.invalid(
        "empty", "An empty signature is refused.", forged(put("signer", lambda *_: b""))
    )
    t.invalid(
        "embedded-key",
        "A key in the header does not replace the published one.",
        stranger("EdDSA"),
        put("header.jwk", keys.public_jwk(keys.edwards("stranger"))),
    )
    return t


def note(value: object) -> Edit:
    return put("manifest.note", value)


def worked() -> Topic:
    """Two signatures that were made apart from this generator, and must come out the same."""
    t = Topic("worked", Draft(SUBJECT), requirement="sig.reject-tampered")
    data: Json = {"name": "demo", "tools": []}
    stated = "sha256:62d7a53595d2bbe185a324931e4cbbf4c744ac9ddb141eedce6395837f182439"
    assert digest(rfc8785.dumps(data)) == stated
    did, kid = "did:web:example.com", "did:web:example.com#k2"
    demo = both(
        put("entry.data", data),
        bind(stated),
        put("write_header", lambda header: rfc8785.dumps(header).decode()),
    )
    edwards = ed25519.Ed25519PrivateKey.from_private_bytes(bytes(range(32)))
    elliptic = ec.derive_private_key(
        int.from_bytes(bytes(range(1, 33))), ec.SECP256R1()
    )
    identifier = "urn:air:example.com:demo"
    named = put("entry.identifier", identifier)
    second = both(
        put("header.kid", kid),
        put("method.id", kid),
        put("did.assertionMethod", [kid]),
        put("manifest.subject.identifier", identifier),
    )
    for draft, edit, signature in [
        (
            Draft(SUBJECT, identity=did, key=edwards),
            both(),
            "bBCDV0fraCCr9w82qrh61Eow-2RcKxoKt0EDuXU0zsqQBUrDrnHwOSygq-cAlKvmzuyem09FPCZtwIMejKDgBA",
        ),
        (
            Draft(DID_WEB, identity=did, key=elliptic),
            second,
            "YwgP6uK8Df8a2Rqj5pu77AoHJlcd7a5omnb8Q2SQxUQyMbJPjwv-TetFVJJtPz4nR59O_7sfrK0bwm6B42Xp8A",
        ),
    ]:
        t.valid(
            draft.scheme,
            f"The worked example of {draft.scheme} verifies.",
            demo,
            named,
            edit,
            on=draft,
        )
        assert f'..{signature}"' in t.vectors[-1].input["entry"]
    return t


def opening(scheme: str) -> Topic:
    """The checks that every scheme has."""
    t = Topic(scheme, Draft(scheme), requirement="sig.reject-tampered")
    t.valid(
        "unknown-member", "An unknown member of the manifest is signed.", note("calm")
    )
    t.invalid(
        "unknown-member-changed",
        "Changing an unknown member breaks the signature.",
        note("calm"),
        tamper(note("rough")),
    )
    t.invalid(
        "unknown-member-removed",
        "Removing an unknown member breaks the signature.",
        note("calm"),
        tamper(drop("manifest.note")),
    )
    t.valid(
        "canonical-form",
        "The payload is in the form of RFC 8785.",
        note(["mar\xe9e", 1e-7]),
    )
    deep = note({"signature": {"jws": "a"}, "additionalSignatures": []})
    t.valid("deep-signature", "Members are left out at the top level only.", deep)
    t.invalid(
        "deep-signature-changed",
        "A deeper member called jws is signed.",
        deep,
        tamper(put("manifest.note.signature.jws", "b")),
    )
    t.valid("signed", f"A correct {scheme} entry verifies.")
    t.invalid(
        "member-added", "Adding a member breaks the signature.", tamper(note("calm"))
    )
    t.invalid(
        "wrong-key",
        "A signature by an unpublished key is refused.",
        stranger(t.start.alg),
    )
    t.requirement = "sig.reject-alg"
    t.invalid("alg-none", "The algorithm none is refused.", UNSECURED)
    t.invalid(
        "mac-under-public-key", "A MAC keyed with the public key is refused.", MAC
    )
    t.requirement = "trust.reject-unproven"
    t.invalid(
        "unsigned",
        "An identity that is only stated is not verified.",
        late(drop("manifest.signature")),
    )
    t.invalid(
        "no-key-document",
        "Without its key, an entry is not verified.",
        put("documents", {}),
    )
    t.requirement = "trust.reject-misaligned"
    t.invalid(
        "unrelated-domain",
        "A good signature from another domain is refused.",
        on=Draft(scheme, identity="did:web:ferry.example"),
    )
    return t


def whole_entry() -> Topic:
    t = opening(WHOLE)
    t.requirement = "sig.reject-tampered"
    for member, value in [
        ("identifier", "urn:air:harbour.example:berths"),
        ("displayName", "Berths"),
        ("data", {}),
        ("note", "calm"),
    ]:
        t.invalid(
            f"entry-{member.lower()}-changed",
            f"The entry's {member} is signed.",
            tamper(put(f"entry.{member}", value)),
        )
    t.invalid(
        "manifest-alone",
        "A signature over the manifest alone is refused.",
        forged(put("canonical", lambda entry: rfc8785.dumps(entry["trustManifest"]))),
    )
    t.requirement = "sig.reject-alg"
    t.invalid("es256", "ES256 is outside whole-entry.", on=Draft(WHOLE, "ES256"))
    return t


def topics() -> Iterator[Topic]:
    yield from (algorithms(), packing(), worked(), whole_entry())
