"""Holds each vector's signature against jwcrypto: `python cross_check.py vectors/trust`.

Only the mathematics is compared. Rules on encoding, headers, key use and time are left to the
vectors' answers, so jwcrypto gets the bare key, and any key that the input offers will do.
"""

import base64
import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import rfc8785
from cryptography.hazmat.primitives.asymmetric import ec, ed25519
from generate import topics
from jwcrypto.common import JWException, base64url_decode
from jwcrypto.jwk import JWK
from jwcrypto.jws import JWSCore
from keys import BASE58, Json, octets

MATERIAL = ("kty", "crv", "x", "y", "n", "e")


def from_multibase(text: str) -> Json:
    """`cryptography` expands a compressed point."""
    number = 0
    for digit in text.removeprefix("z"):
        number = 58 * number + BASE58.index(digit)
    data = octets(number, number.bit_length())
    key = (
        ed25519.Ed25519PublicKey.from_public_bytes(data[2:])
        if data[:2] == b"\xed\x01"
        else ec.EllipticCurvePublicKey.from_encoded_point(
            {b"\x80\x24": ec.SECP256R1(), b"\x81\x24": ec.SECP384R1()}[data[:2]],
            data[2:],
        )
    )
    return next(jwks(JWK.from_pyca(key).export_public(as_dict=True)))


def jwks(value: Any) -> Iterator[Json]:
    if isinstance(value, list):
        for item in value:
            yield from jwks(item)
    elif isinstance(value, dict) and "kty" in value:
        yield {name: value[name] for name in MATERIAL if name in value}
    elif isinstance(value, dict) and "publicKeyMultibase" in value:
        yield from_multibase(value["publicKeyMultibase"])
    elif isinstance(value, dict):
        yield from jwks(list(value.values()))


def offered_keys(given: Json) -> list[Json]:
    texts = [it for it in given["documents"].values() if isinstance(it, str)]
    found = list(jwks([json.loads(text) for text in texts if text.startswith("{")]))
    if "svid" in given:
        leaf = JWK.from_pem(given["svid"].encode())
        found.extend(jwks(leaf.export_public(as_dict=True)))
    return found


def detach(given: Json) -> tuple[str | None, Json]:
    """The JWS, if there is one, and the value that it is said to sign."""
    entry = json.loads(given["entry"], parse_int=float)
    if given["scheme"] == "did-web-v1":
        # Where a vector has two manifests, the one at stake is the last.
        manifest = entry["trustManifests"][-1]
        manifest.pop("additionalSignatures", None)
        return manifest.get("signature", {}).pop("jws", None), manifest
    manifest = entry.get("trustManifest", {})
    signed = entry if given["scheme"] == "whole-entry" else manifest
    return manifest.pop("signature", None), signed


def verifies(jws: str, signed: Json, key: Json) -> bool:
    head, _, tail, *_ = jws.split(".")
    header = base64url_decode(head).decode()
    try:
        alg = json.loads(header).get("alg")
        core = JWSCore(alg, JWK(**key), header, rfc8785.dumps(signed))
        return bool(core.verify(base64.urlsafe_b64decode(tail + "==")))
    # A KeyError is how jwcrypto refuses a member that the key type does not have.
    except (JWException, KeyError, rfc8785.CanonicalizationError):
        return False


def main(folder: Path) -> None:
    sound = {it.name: it.sound for topic in topics() for it in topic.vectors}
    outcomes: Counter[str] = Counter()
    for file in sorted(folder.glob("*.json")):
        for vector in json.loads(file.read_bytes())["vectors"]:
            name, given = vector["id"], vector["input"]["value"]
            (jws, signed), keys = detach(given), offered_keys(given)
            if jws is None or not keys:
                if vector["expect"]["verdict"] != "invalid":
                    sys.exit(f"{name} lacks a signature or a key, yet is not invalid")
                outcomes["with no signature or no key"] += 1
            elif any(verifies(jws, signed, key) for key in keys) != sound[name]:
                print(f"jwcrypto {'refuses' if sound[name] else 'accepts'} {name}")
                outcomes["disputed"] += 1
            else:
                outcomes["verified" if sound[name] else "refused"] += 1
    print("jwcrypto:", ", ".join(f"{n} {what}" for what, n in outcomes.items()))
    if outcomes["disputed"] or outcomes.total() != len(sound):
        sys.exit(f"Expected agreement on all {len(sound)} vectors.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
