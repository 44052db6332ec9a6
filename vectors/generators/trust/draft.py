"""A correct input for each scheme, and the edits that spoil it.

An edit is made before signing, so the signature stays good and the edit is the only fault.
Edits wrapped in `late`, and those to the text, are made afterwards.
"""

import base64
import copy
import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import keys
import rfc8785
from keys import Json, Key, b64

BASIC, SUBJECT = "manifest-basic", "manifest-subject"
DID_WEB, WHOLE = "did-web-v1", "whole-entry"
HOST = "harbour.example"
DID = f"did:web:{HOST}"
KID = f"{DID}#k1"
TYPE = "application/mcp-server-card+json"
ISSUED, NOW = "2026-01-01T00:00:00Z", "2026-06-01T12:00:00Z"
# Not in canonical order, so that hashing `data` as it is written gives another digest.
ARTIFACT: Json = {"tools": [], "name": "tides"}
SERVED = b'{ "name": "tides", "tools": [] }\n'
URL = f"https://{HOST}/tides.json"


def digest(data: bytes, name: str = "sha256") -> str:
    return f"{name}:{hashlib.new(name, data).hexdigest()}"


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def did_url(did: str) -> str:
    host, *path = did.removeprefix("did:web:").split(":")
    folder = "/".join(path) or ".well-known"
    return f"https://{host.replace('%3A', ':')}/{folder}/did.json"


def method(kid: str, key: Key) -> Json:
    return {
        "id": kid,
        "type": "JsonWebKey2020",
        "controller": kid.partition("#")[0],
        "publicKeyJwk": keys.public_jwk(key),
    }


class Draft:
    """One input on its way to being signed."""

    def __init__(
        self,
        scheme: str,
        alg: str = "",
        identity: str = DID,
        publisher: str = HOST,
        key: Key | None = None,
    ) -> None:
        self.scheme = scheme
        self.alg = alg or ("ES256" if scheme == DID_WEB else "EdDSA")
        self.key = key or keys.key_for(self.alg)
        self.signer: Callable[[Key, str, bytes], bytes] = keys.sign
        self.canonical: Callable[[Any], bytes] = rfc8785.dumps
        self.write: Callable[[Json], str] = compact
        self.pack: Callable[[str, str, str], str] = lambda head, _, tail: (
            f"{head}..{tail}"
        )
        self.write_header: Callable[[Json], str] = compact
        self.afterwards: list[Edit] = []
        # Whether the signature, as mathematics, holds under a key that the input offers.
        self.sound = True
        self.input: Json = {"now": NOW}
        self.documents: Json = {}
        self.header: Json = {"alg": self.alg}
        self.entry: Json = {
            "identifier": f"urn:air:{publisher}:tides",
            "displayName": "Tide tables",
            "type": TYPE,
            "data": copy.deepcopy(ARTIFACT),
        }
        self.manifest = self.attach_manifest(identity)
        self.publish_key(identity)

    def attach_manifest(self, identity: str) -> Json:
        subject = {"type": TYPE, "digest": digest(rfc8785.dumps(ARTIFACT))}
        manifest: Json
        if self.scheme == DID_WEB:
            manifest = {
                "contributor": identity,
                "subject": {"identifier": self.entry["identifier"], **subject},
                "signature": {
                    "signer": identity,
                    "profile": DID_WEB,
                    "issuedAt": ISSUED,
                },
            }
            self.entry |= {"digest": subject["digest"], "trustManifests": [manifest]}
            self.header["typ"] = "ai-catalog-trust-manifest+jws"
            return manifest
        manifest = self.entry["trustManifest"] = {"identity": identity}
        if self.scheme == SUBJECT:
            manifest |= {"subject": subject, "issuedAt": ISSUED}
        return manifest

    def publish_key(self, identity: str) -> None:
        if identity.startswith("did:web:"):
            kid = self.header["kid"] = f"{identity}#k1"
            self.method = method(kid, self.key)
            self.jwk = self.method["publicKeyJwk"]
            self.did = self.documents[did_url(identity)] = {
                "id": identity,
                "verificationMethod": [self.method],
                "assertionMethod": [kid],
            }
        elif identity.startswith("http"):
            self.header["kid"] = "k1"
            self.jwk = {**keys.public_jwk(self.key), "kid": "k1"}
            self.jwks = self.documents[identity] = {"keys": [self.jwk]}

    def finish(self) -> Json:
        """Signs, makes the late edits, and gives the input of the `verify` operation."""
        signed = self.entry if self.scheme == WHOLE else self.manifest
        head = b64(self.write_header(self.header).encode())
        payload = self.canonical(signed)
        body = payload.decode() if self.header.get("b64") is False else b64(payload)
        tail = b64(self.signer(self.key, self.alg, f"{head}.{body}".encode()))
        jws = self.pack(head, body, tail)
        if self.scheme == DID_WEB:
            self.manifest["signature"]["jws"] = jws
        else:
            self.manifest["signature"] = jws
        for edit in self.afterwards:
            edit(self)
        return {
            "scheme": self.scheme,
            "entry": self.write(self.entry),
            "documents": {url: served(it) for url, it in self.documents.items()},
            **self.input,
        }


def served(document: Json | bytes) -> Json | str:
    if isinstance(document, dict):
        return compact(document)
    if document.isascii():
        return document.decode()
    return {"base64": base64.b64encode(document).decode()}


Edit = Callable[[Draft], None]


def place(draft: Draft, path: str) -> tuple[Json, str]:
    """`manifest.subject.type` is `draft.manifest["subject"]["type"]`."""
    *parents, last = path.split(".")
    holder = vars(draft)
    for name in parents:
        holder = holder[name]
    return holder, last


def put(path: str, value: object) -> Edit:
    def edit(draft: Draft) -> None:
        holder, name = place(draft, path)
        holder[name] = copy.deepcopy(value) if isinstance(value, dict | list) else value

    return edit


def drop(path: str) -> Edit:
    def edit(draft: Draft) -> None:
        holder, name = place(draft, path)
        del holder[name]

    return edit


def both(*edits: Edit) -> Edit:
    def edit(draft: Draft) -> None:
        for each in edits:
            each(draft)

    return edit


def late(edit: Edit) -> Edit:
    return lambda draft: draft.afterwards.append(edit)


def forged(*edits: Edit) -> Edit:
    """Edits that put the fault in the signature itself."""
    return both(*edits, put("sound", False))


def tamper(edit: Edit) -> Edit:
    return forged(late(edit))


def respell(old: str, new: str) -> Edit:
    """Changes the entry's text once it has been written."""

    def write(entry: Json) -> str:
        text = compact(entry)
        assert text.count(old) == 1, f"{old} is not just once in {text}"
        return text.replace(old, new)

    return put("write", write)


def as_multikey(draft: Draft) -> None:
    del draft.method["publicKeyJwk"]
    draft.method |= {
        "type": "Multikey",
        "publicKeyMultibase": keys.multibase(draft.key),
    }


def serve(url: str, document: Json | bytes) -> Edit:
    return lambda draft: draft.documents.update({url: document})


def bind(value: str) -> Edit:
    """States the artifact's digest wherever the scheme has it."""

    def edit(draft: Draft) -> None:
        draft.manifest["subject"]["digest"] = value
        if draft.scheme == DID_WEB:
            draft.entry["digest"] = value

    return edit


def hosted(url: str = URL, body: bytes = SERVED) -> Edit:
    """Puts the artifact at an address."""
    moved = both(drop("entry.data"), put("entry.url", url))
    return both(moved, serve(url, body), bind(digest(body)))


@dataclass
class Vector:
    name: str
    description: str
    requirement: str
    input: Json
    expect: Json
    sound: bool


@dataclass
class Topic:
    """The vectors of one file. Each is `start` with some edits; `on` replaces `start`."""

    name: str
    start: Draft
    vectors: list[Vector] = field(default_factory=list)
    requirement: str = "sig.accept-valid"
    twin: str = ""

    def add(
        self, name: str, text: str, rule: str, expect: Json, draft: Draft, edit: Edit
    ) -> str:
        # Keys cannot be copied, and need not be.
        draft = copy.deepcopy(draft, {id(draft.key): draft.key})
        edit(draft)
        name, signed = f"trust/{self.name}/{name}", draft.finish()
        assert draft.sound or expect["verdict"] == "invalid", name
        self.vectors.append(Vector(name, text, rule, signed, expect, draft.sound))
        return name

    def valid(
        self, name: str, text: str, *edits: Edit, on: Draft | None = None
    ) -> None:
        """The latest valid vector is the twin of the invalid ones that follow it."""
        rule = self.requirement
        if rule != "consumer.score-not-trust":
            rule = "sig.accept-valid"
        expect = {"verdict": "valid", "parsed": {"status": "verified"}}
        self.twin = self.add(name, text, rule, expect, on or self.start, both(*edits))

    def invalid(
        self, name: str, text: str, *edits: Edit, on: Draft | None = None
    ) -> None:
        expect = {"verdict": "invalid", "at": "", "twin": self.twin}
        self.add(name, text, self.requirement, expect, on or self.start, both(*edits))

    def either(
        self,
        name: str,
        text: str,
        *edits: Edit,
        on: Draft | None = None,
        ruling: str = "A56",
    ) -> None:
        expect = {"verdict": "either", "ruling": ruling}
        self.add(name, text, self.requirement, expect, on or self.start, both(*edits))
