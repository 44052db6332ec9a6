"""Vectors for did-web-v1, one for each clause of the profile."""

import keys
from did_web_keys import FERRY, header, key
from draft import (
    DID,
    DID_WEB,
    HOST,
    NOW,
    SERVED,
    TYPE,
    URL,
    Draft,
    Edit,
    Topic,
    compact,
    did_url,
    digest,
    drop,
    hosted,
    late,
    put,
    respell,
    serve,
)
from signatures import note, opening


def signature_object(t: Topic) -> None:
    t.requirement = "sig.header"
    for member in ("signer", "profile"):
        t.invalid(
            f"no-{member}",
            f"A signature with no {member} is refused.",
            drop(f"manifest.signature.{member}"),
        )
    for name, profile in [("other", "did-web-v2"), ("upper-case", "DID-WEB-V1")]:
        t.invalid(
            f"profile-{name}",
            f"The profile {profile} is refused.",
            put("manifest.signature.profile", profile),
        )
    t.requirement = "trust.reject-unproven"
    t.invalid(
        "no-jws",
        "A signature with no jws is not verified.",
        late(drop("manifest.signature.jws")),
    )


def signer(t: Topic) -> None:
    t.requirement = "sig.publisher-exact"
    t.invalid(
        "no-contributor",
        "A manifest with no contributor is refused.",
        drop("manifest.contributor"),
    )
    t.invalid(
        "contributor-relative",
        "A contributor that is no absolute URI is refused.",
        put("manifest.contributor", HOST),
    )
    t.invalid(
        "contributor-other",
        "A signer who is not the contributor is refused.",
        put("manifest.contributor", FERRY),
    )
    for name, did, publisher in [
        ("subdomain", f"did:web:keys.{HOST}", HOST),
        ("parent", DID, f"tides.{HOST}"),
        ("port", f"{DID}%3A8443", HOST),
        ("path", f"{DID}:keys", HOST),
        ("upper-case", "did:web:Harbour.example", "Harbour.example"),
        ("trailing-dot", f"{DID}.", f"{HOST}."),
        ("ip-address", "did:web:192.0.2.1", "192.0.2.1"),
        ("u-label", "did:web:h\xe4fen.example", "h\xe4fen.example"),
    ]:
        draft = Draft(DID_WEB, identity=did, publisher=publisher)
        # A verifier that tidies the name must find the document too.
        tidy = did_url(
            did.rstrip(".")
            .lower()
            .replace("%3a", "%3A")
            .replace("h\xe4fen", "xn--hfen-loa")
        )
        t.invalid(
            f"signer-{name}",
            f"{did} cannot sign as {publisher}.",
            serve(tidy, draft.did),
            on=draft,
        )
    t.requirement = "trust.reject-misaligned"
    for name, host in [("prefix", f"not{HOST}"), ("suffix", f"{HOST}.ferry.example")]:
        t.invalid(
            f"look-alike-{name}",
            f"{host} is not the publisher.",
            on=Draft(DID_WEB, identity=f"did:web:{host}"),
        )


def time(t: Topic) -> None:
    def at(member: str, instant: str) -> Edit:
        return put(f"manifest.signature.{member}", instant)

    t.requirement = "sig.time"
    t.valid(
        "issued-east",
        "An issue time that only reads as later is past.",
        at("issuedAt", "2026-06-01T15:00:00.5+09:00"),
    )
    t.invalid(
        "issued-west",
        "An issue time that only reads as earlier is refused.",
        at("issuedAt", "2026-06-01T09:00:00-09:00"),
    )
    t.invalid(
        "issued-in-future",
        "A future-dated signature is refused.",
        at("issuedAt", "2027-01-01T00:00:00Z"),
    )
    t.invalid(
        "no-issue-time",
        "A signature with no issuedAt is refused.",
        drop("manifest.signature.issuedAt"),
    )
    t.invalid(
        "issued-date-only",
        "An issuedAt with no time is refused.",
        at("issuedAt", "2026-01-01"),
    )
    t.invalid(
        "issued-no-offset",
        "An issuedAt with no offset is refused.",
        at("issuedAt", "2026-01-01T00:00:00"),
    )
    t.invalid(
        "issued-other-separator",
        "An issuedAt with X for its T is refused.",
        at("issuedAt", "2026-01-01X00:00:00Z"),
    )
    t.valid(
        "expires-west",
        "An expiry that only reads as earlier is to come.",
        at("expiresAt", "2026-06-01T09:00:00-09:00"),
    )
    t.invalid(
        "expired-east",
        "An expiry that only reads as later is refused.",
        at("expiresAt", "2026-06-01T15:00:00+09:00"),
    )
    t.valid(
        "not-expired",
        "A signature verifies before its expiry.",
        at("expiresAt", "2027-01-01T00:00:00Z"),
    )
    t.invalid(
        "expired",
        "An expired signature is refused.",
        at("expiresAt", "2026-02-01T00:00:00Z"),
    )
    t.invalid(
        "expiry-unreadable",
        "An expiresAt that is no time is refused.",
        at("expiresAt", "never"),
    )
    t.invalid(
        "expires-when-issued",
        "An expiresAt that is not later than issuedAt is refused, whatever the skew.",
        at("issuedAt", NOW),
        at("expiresAt", NOW),
    )
    t.either(
        "expires-now", "A small allowance for skew is permitted.", at("expiresAt", NOW)
    )


def subject(t: Topic) -> None:
    t.requirement = "sig.subject-binding"
    t.invalid(
        "no-subject",
        "A signed manifest with no subject is refused.",
        drop("manifest.subject"),
    )
    for member in ("identifier", "type", "digest"):
        t.invalid(
            f"no-subject-{member}",
            f"A subject with no {member} is refused.",
            drop(f"manifest.subject.{member}"),
        )
    t.invalid(
        "moved",
        "A manifest moved to another entry is refused.",
        put("entry.identifier", f"urn:air:{HOST}:berths"),
    )
    t.invalid(
        "identifier-case",
        "Identifiers are compared with their case.",
        put("manifest.subject.identifier", f"urn:air:{HOST.upper()}:tides"),
    )
    t.invalid(
        "type-other",
        "A subject of another type is refused.",
        put("entry.type", "application/a2a-agent-card+json"),
    )
    t.invalid(
        "type-case",
        "Types are compared with their case.",
        put("manifest.subject.type", TYPE.upper()),
    )
    t.invalid(
        "digest-other",
        "A subject with another digest is refused.",
        put("manifest.subject.digest", digest(b"{}")),
    )
    t.invalid(
        "no-entry-digest", "An entry with no digest is refused.", drop("entry.digest")
    )


def version(t: Topic) -> None:
    t.requirement = "sig.subject-binding"
    entry, signed = (
        put("entry.version", "1.0.0"),
        put("manifest.subject.version", "1.0.0"),
    )
    t.valid("version", "The entry and the subject have one version.", entry, signed)
    t.invalid(
        "version-other",
        "A subject of another version is refused.",
        put("entry.version", "1.0.1"),
        signed,
    )
    t.invalid("version-entry-only", "A version on the entry alone is refused.", entry)
    t.invalid(
        "version-subject-only", "A version on the subject alone is refused.", signed
    )


def repeats(t: Topic) -> None:
    t.requirement = "sig.duplicate-keys"
    member = note({"depth": 1})
    t.valid("names-once", "Each name occurs once.", member)
    for name, text in [
        ("same", '"depth":1,"depth":1'),
        ("first", '"depth":2,"depth":1'),
        ("escaped", r'"\u0064epth":2,"depth":1'),
    ]:
        t.invalid(
            f"repeated-{name}",
            f"The members {text} are refused.",
            member,
            respell('"depth":1', text),
        )
    t.invalid(
        "repeated-in-entry",
        "A repeated name outside the manifest is refused.",
        member,
        respell('"displayName"', '"displayName":"Berths","displayName"'),
    )
    t.either(
        "repeated-in-header",
        "RFC 7515 lets the last of two header names count.",
        put("write_header", lambda header: '{"alg":"none",' + compact(header)[1:]),
    )


def unsigned_parts(t: Topic) -> None:
    mirror = "https://mirror.example/tides.json"
    t.valid(
        "url-changed",
        "The entry's url is not signed.",
        hosted(URL),
        late(put("entry.url", mirror)),
        serve(mirror, SERVED),
    )
    t.valid(
        "other-members-changed",
        "Other members of the entry are not signed.",
        late(put("entry.publisher", {"identifier": DID, "displayName": "Harbour"})),
        late(put("entry.extensions", {})),
        late(put("entry.displayName", "Tides")),
    )
    t.valid(
        "additional-signatures",
        "additionalSignatures is not signed.",
        late(put("manifest.additionalSignatures", [])),
    )
    t.valid(
        "beside-ard-manifest",
        "An entry may also have a trustManifest.",
        put("entry.trustManifest", {"identity": DID}),
    )
    t.valid(
        "signer-a-label",
        "A signer may have an A-label.",
        on=Draft(
            DID_WEB,
            identity="did:web:xn--hfen-loa.example",
            publisher="xn--hfen-loa.example",
        ),
    )
    third = Draft(DID_WEB, identity=FERRY, key=keys.elliptic("ferry"))
    third.finish()
    broken = {**third.manifest, "note": "added"}
    t.valid(
        "after-broken-manifest",
        "Each manifest is judged alone.",
        serve(did_url(FERRY), third.did),
        lambda draft: draft.entry["trustManifests"].insert(0, broken),
    )


def topic() -> Topic:
    t = opening(DID_WEB)
    signed = t.twin
    for part in (
        signature_object,
        signer,
        header,
        subject,
        key,
        time,
        version,
        repeats,
        unsigned_parts,
    ):
        t.twin = signed
        part(t)
    return t
