"""Vectors for manifest-basic and manifest-subject, and for what a subject binds."""

import base64
from collections.abc import Iterator

import rfc8785
from draft import (
    ARTIFACT,
    BASIC,
    DID_WEB,
    HOST,
    SERVED,
    SUBJECT,
    URL,
    Draft,
    Edit,
    Topic,
    bind,
    compact,
    digest,
    drop,
    hosted,
    late,
    put,
    respell,
    serve,
    tamper,
)
from signatures import note, opening

CANONICAL = rfc8785.dumps(ARTIFACT)
AUDIT, REPORT = f"https://{HOST}/audit.txt", b"The tide tables were audited.\n"


def attested(value: str, **more: int) -> Edit:
    attestation = {"type": "audit", "uri": AUDIT, "mediaType": "text/plain"}
    return put("manifest.attestations", [{**attestation, "digest": value, **more}])


def sourced(value: str) -> Edit:
    link = {"relation": "publishedFrom", "sourceId": URL, "sourceDigest": value}
    return put("manifest.provenance", [link])


def attestations(t: Topic) -> None:
    t.valid(
        "attestation-not-at-hand",
        "An attestation need not be read.",
        attested(digest(REPORT)),
    )
    t.valid(
        "attestation",
        "An attestation matches its digest.",
        attested(digest(REPORT)),
        serve(AUDIT, REPORT),
    )
    t.requirement = "sig.artifact-digest"
    t.invalid(
        "attestation-changed",
        "A changed attestation is refused.",
        attested(digest(REPORT)),
        serve(AUDIT, REPORT.upper()),
    )
    t.requirement = "sig.reject-weak-digest"
    t.invalid(
        "attestation-sha1",
        "SHA-1 for an attestation is refused.",
        attested(digest(REPORT, "sha1")),
        serve(AUDIT, REPORT),
    )


def basic() -> Topic:
    t = opening(BASIC)
    t.valid(
        "moved",
        "The scheme does not cover the entry, so a manifest can be moved.",
        late(put("entry.identifier", f"urn:air:{HOST}:berths")),
        late(put("entry.data", {})),
    )
    t.requirement = "sig.duplicate-keys"
    t.either(
        "repeated-name",
        "Only did-web-v1 says to refuse a repeated name.",
        note(1),
        respell('"note":1', '"note":1,"note":1'),
    )
    t.valid(
        "source-digest",
        "A sourceDigest matches the artifact.",
        sourced(digest(CANONICAL)),
    )
    t.requirement = "sig.artifact-digest"
    t.invalid(
        "source-changed",
        "An artifact unlike its sourceDigest is refused.",
        sourced(digest(CANONICAL)),
        put("entry.data.name", "berths"),
    )
    t.requirement = "sig.reject-weak-digest"
    t.invalid(
        "source-sha1",
        "SHA-1 for a sourceDigest is refused.",
        sourced(digest(CANONICAL, "sha1")),
    )
    attestations(t)
    return t


def artifacts(scheme: str) -> Topic:
    """What the two schemes with a subject ask of digests and addresses."""
    t = Topic(f"{scheme}-artifact", Draft(scheme), requirement="sig.artifact-digest")
    for name in ("sha512", "sha384", "sha256"):
        t.valid(
            name,
            f"A {name} digest covers the canonical form of data.",
            bind(digest(CANONICAL, name)),
        )
    t.invalid(
        "data-changed", "Changed data is refused.", put("entry.data.name", "berths")
    )
    t.invalid(
        "data-as-written",
        "A digest of data as it is written is refused.",
        bind(digest(compact(ARTIFACT).encode())),
    )
    t.requirement = "sig.reject-weak-digest"
    for name in ("md5", "sha1", "sha224"):
        t.invalid(
            name, f"A correct {name} digest is refused.", bind(digest(CANONICAL, name))
        )
    t.invalid(
        "digest-truncated",
        "Half of a SHA-256 digest is refused.",
        bind(digest(CANONICAL)[:39]),
    )
    t.invalid(
        "digest-upper-case",
        "A digest in upper-case hex is refused.",
        bind("sha256:" + digest(CANONICAL)[7:].upper()),
    )
    t.valid("binary", "An artifact need not be text.", hosted(body=b"\xff\x00\r\n"))
    t.valid(
        "url", "The digest of an artifact at a url covers the bytes served.", hosted()
    )
    t.requirement = "sig.artifact-digest"
    t.invalid(
        "url-changed", "A changed artifact is refused.", hosted(), serve(URL, b"{}")
    )
    t.invalid(
        "url-respaced",
        "Served bytes are not canonicalised.",
        hosted(),
        bind(digest(CANONICAL)),
    )
    t.invalid(
        "url-not-at-hand",
        "Without its artifact, an entry is not verified.",
        hosted(),
        lambda draft: draft.documents.__delitem__(URL),
    )
    t.requirement = "sig.safe-fetch"
    for name, origin in [
        ("plain-http", f"http://{HOST}"),
        ("loopback", "https://127.0.0.1"),
        ("loopback-range", "https://127.8.9.10"),
        ("loopback-decimal", "https://2130706433"),
        ("loopback-ipv6", "https://[::1]"),
        ("loopback-mapped", "https://[::ffff:127.0.0.1]"),
        ("localhost", "https://localhost"),
    ]:
        t.invalid(
            name,
            f"An artifact at {origin} is not used.",
            hosted(f"{origin}/tides.json"),
        )
    t.either(
        "data-url",
        "A verifier may read a data: address.",
        hosted("data:application/json;base64," + base64.b64encode(SERVED).decode()),
    )
    t.invalid(
        "key-at-localhost",
        "A key under localhost is not used.",
        hosted(),
        on=Draft(
            scheme, identity="did:web:harbour.localhost", publisher="harbour.localhost"
        ),
    )
    attestations(t)
    audited = serve(AUDIT, REPORT)
    t.valid(
        "attestation-size",
        "An attestation is as long as its size.",
        attested(digest(REPORT), size=len(REPORT)),
        audited,
    )
    t.requirement = "sig.safe-fetch"
    t.invalid(
        "attestation-too-long",
        "An attestation longer than its size is refused.",
        attested(digest(REPORT), size=len(REPORT) - 1),
        audited,
    )
    t.valid(
        "upstream-source",
        "A sourceDigest is not held against the artifact.",
        sourced(digest(b"upstream")),
    )
    return t


def subject() -> Topic:
    t = opening(SUBJECT)
    t.requirement = "sig.subject-binding"
    t.invalid(
        "no-subject", "A manifest with no subject is refused.", drop("manifest.subject")
    )
    t.invalid(
        "no-subject-type",
        "A subject with no type is refused.",
        drop("manifest.subject.type"),
    )
    t.invalid(
        "no-subject-digest",
        "A subject with no digest is refused.",
        drop("manifest.subject.digest"),
    )
    t.invalid(
        "moved-to-another-type",
        "A manifest moved to another type of entry is refused.",
        put("entry.type", "application/a2a-agent-card+json"),
    )
    t.requirement = "trust.reject-unproven"
    t.invalid(
        "no-manifest",
        "An entry with no trust manifest is not verified.",
        late(drop("entry.trustManifest")),
    )
    t.invalid(
        "attested-but-unsigned",
        "An attestation does not stand in for a signature.",
        attested(digest(REPORT)),
        serve(AUDIT, REPORT),
        late(drop("manifest.signature")),
    )
    t.requirement = "sig.time"
    t.invalid(
        "no-issue-time",
        "A manifest with no issuedAt is refused.",
        drop("manifest.issuedAt"),
    )
    t.invalid(
        "issued-other-separator",
        "An issuedAt with X for its T is refused.",
        put("manifest.issuedAt", "2026-01-01X00:00:00Z"),
    )
    t.either(
        "issued-in-future",
        "The scheme sets no rule on a future issuedAt.",
        put("manifest.issuedAt", "2027-01-01T00:00:00Z"),
    )
    t.either(
        "expired",
        "Refusing an expired manifest is only recommended.",
        put("manifest.expiresAt", "2026-02-01T00:00:00Z"),
    )
    t.valid(
        "not-expired",
        "A manifest verifies before its expiry.",
        put("manifest.expiresAt", "2027-01-01T00:00:00Z"),
    )
    t.requirement = "sig.reject-tampered"
    t.invalid(
        "expiry-extended",
        "The expiry is signed.",
        put("manifest.expiresAt", "2026-02-01T00:00:00Z"),
        tamper(put("manifest.expiresAt", "2027-01-01T00:00:00Z")),
    )
    t.valid(
        "entry-renamed",
        "The entry's displayName is not signed.",
        late(put("entry.displayName", "Tides")),
    )
    t.valid(
        "subject-url",
        "A subject's url equals the entry's.",
        hosted(),
        put("manifest.subject.url", URL),
    )
    t.requirement = "sig.subject-binding"
    t.invalid(
        "moved-to-another-url",
        "A manifest moved to another url is refused.",
        hosted(f"https://{HOST}/copy.json"),
        put("manifest.subject.url", URL),
    )
    return t


def scores() -> Topic:
    t = Topic("score", Draft(SUBJECT), requirement="consumer.score-not-trust")
    for scheme in (SUBJECT, DID_WEB):
        t.start = Draft(scheme)
        t.valid(
            f"{scheme}-lowest",
            "A score of 0 takes nothing from a signature.",
            put("entry.score", 0),
        )
        top = put("entry.score", 100)
        t.valid(
            f"{scheme}-highest", "A signed entry with a score of 100 verifies.", top
        )
        t.invalid(
            f"{scheme}-tampered",
            "A score of 100 does not mend a signature.",
            top,
            tamper(note("calm")),
        )
    return t


def topics() -> Iterator[Topic]:
    yield from (basic(), subject(), scores())
    yield from map(artifacts, (SUBJECT, DID_WEB))
