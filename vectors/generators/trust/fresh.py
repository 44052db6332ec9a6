"""Has jwcrypto sign with new random keys, as a suite: `python fresh.py FOLDER`."""

import sys
from functools import partial
from pathlib import Path

import rfc8785
from draft import KID, SUBJECT, Draft, Topic, late, put, tamper
from generate import write
from jwcrypto.jwk import JWK
from jwcrypto.jws import JWS
from keys import Json

RSA = {"kty": "RSA", "size": 2048}
KEYS: dict[str, Json] = {
    "EdDSA": {"kty": "OKP", "crv": "Ed25519"},
    "ES256": {"kty": "EC", "crv": "P-256"},
    "ES384": {"kty": "EC", "crv": "P-384"},
    "RS256": RSA,
    "PS256": RSA,
    "PS384": {**RSA, "size": 3072},
}


def sign_anew(alg: str, draft: Draft) -> None:
    """Replaces the generator's key and signature."""
    key = JWK.generate(**KEYS[alg])
    del draft.manifest["signature"]
    jws = JWS(rfc8785.dumps(draft.manifest))
    jws.add_signature(key, protected={"alg": alg, "kid": KID})
    jws.detach_payload()
    draft.manifest["signature"] = jws.serialize(compact=True)
    draft.method["publicKeyJwk"] = key.export_public(as_dict=True)


if __name__ == "__main__":
    t = Topic("fresh", Draft(SUBJECT), requirement="sig.reject-tampered")
    changed = tamper(put("manifest.issuedAt", "2026-02-01T00:00:00Z"))
    for alg in KEYS:
        name, signed = alg.lower(), late(partial(sign_anew, alg))
        t.valid(name, f"jwcrypto's {alg} verifies.", signed)
        t.invalid(f"{name}-tampered", "A later change is refused.", signed, changed)
    write(t, Path(sys.argv[1]))
