"""Test keys and their signatures. Each key follows from its name, so none is a secret."""

import base64
import hashlib
import hmac
import itertools
import math
from functools import cache
from typing import Any

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, padding, rsa
from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

Json = dict[str, Any]
Key = ed25519.Ed25519PrivateKey | ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey

CURVES: dict[int, ec.EllipticCurve] = {
    256: ec.SECP256R1(),
    384: ec.SECP384R1(),
    521: ec.SECP521R1(),
}
HASHES: dict[str, hashes.HashAlgorithm] = {
    "256": hashes.SHA256(),
    "384": hashes.SHA384(),
    "512": hashes.SHA512(),
}
EXPONENT = 65537
BASE58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"


def b64(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def seed(name: str, size: int) -> bytes:
    return hashlib.shake_256(f"ard-conformance test key {name}".encode()).digest(size)


def edwards(name: str) -> ed25519.Ed25519PrivateKey:
    return ed25519.Ed25519PrivateKey.from_private_bytes(seed(name, 32))


def elliptic(name: str, bits: int = 256) -> ec.EllipticCurvePrivateKey:
    scalar = int.from_bytes(seed(name, bits // 8 - 1))
    return ec.derive_private_key(scalar, CURVES[bits])


def prime(name: str, bits: int) -> int:
    """Fermat's test is enough here: `cryptography` checks the finished key."""
    start = int.from_bytes(seed(name, bits // 8)) | 3 << (bits - 2) | 1
    small = math.factorial(1000)
    return next(
        n
        for n in itertools.count(start, 2)
        if math.gcd(n, small) == 1 and n % EXPONENT != 1 and pow(2, n - 1, n) == 1
    )


@cache
def modular(name: str, bits: int = 2048) -> rsa.RSAPrivateKey:
    p, q = prime(f"{name} p", bits // 2), prime(f"{name} q", bits // 2)
    d = pow(EXPONENT, -1, math.lcm(p - 1, q - 1))
    public = rsa.RSAPublicNumbers(EXPONENT, p * q)
    crt = d % (p - 1), d % (q - 1), pow(q, -1, p)
    return rsa.RSAPrivateNumbers(p, q, d, *crt, public).private_key()


def key_for(alg: str, name: str = "publisher") -> Key:
    if alg in ("EdDSA", "Ed25519"):
        return edwards(name)
    if alg.startswith("ES"):
        return elliptic(name, 521 if alg == "ES512" else int(alg[2:]))
    return modular(name)


def octets(number: int, bits: int) -> bytes:
    return number.to_bytes((bits + 7) // 8)


def public_jwk(key: Key) -> Json:
    if isinstance(key, ed25519.Ed25519PrivateKey):
        x = b64(key.public_key().public_bytes_raw())
        return {"kty": "OKP", "crv": "Ed25519", "x": x}
    if isinstance(key, ec.EllipticCurvePrivateKey):
        point = key.public_key().public_numbers()
        x, y = (b64(octets(n, key.key_size)) for n in (point.x, point.y))
        return {"kty": "EC", "crv": f"P-{key.key_size}", "x": x, "y": y}
    modulus = key.public_key().public_numbers().n
    return {"kty": "RSA", "n": b64(octets(modulus, key.key_size)), "e": "AQAB"}


def base58(data: bytes) -> str:
    number, digits = int.from_bytes(data), ""
    while number:
        number, digit = divmod(number, 58)
        digits = BASE58[digit] + digits
    return "1" * (len(data) - len(data.lstrip(b"\0"))) + digits


def multibase(key: Key) -> str:
    """The Multikey form: a multicodec, then the key, with a point compressed."""
    if isinstance(key, ed25519.Ed25519PrivateKey):
        return "z" + base58(b"\xed\x01" + key.public_key().public_bytes_raw())
    assert isinstance(key, ec.EllipticCurvePrivateKey)
    point = key.public_key().public_bytes(Encoding.X962, PublicFormat.CompressedPoint)
    return "z" + base58({256: b"\x80\x24", 384: b"\x81\x24"}[key.key_size] + point)


def pss(key: rsa.RSAPrivateKey, name: str, message: bytes) -> bytes:
    """RFC 8017, 9.1.1, written out because `cryptography` takes no salt."""

    def digest(data: bytes) -> bytes:
        return hashlib.new(name, data).digest()

    hashed = digest(message)
    salt = seed("salt", len(hashed))
    h = digest(bytes(8) + hashed + salt)
    size = key.key_size // 8 - len(h) - 1
    mask = b"".join(digest(h + n.to_bytes(4)) for n in range(size // len(h) + 1))
    block = int.from_bytes(b"\x01" + salt) ^ int.from_bytes(mask[:size])
    block &= (1 << (size * 8 - 1)) - 1
    encoded = int.from_bytes(block.to_bytes(size) + h + b"\xbc")
    private = key.private_numbers()
    return octets(pow(encoded, private.d, private.public_numbers.n), key.key_size)


def der(key: Key, alg: str, message: bytes) -> bytes:
    assert isinstance(key, ec.EllipticCurvePrivateKey)
    return key.sign(message, ec.ECDSA(HASHES[alg[2:]], deterministic_signing=True))


def mac(key: Key, alg: str, message: bytes) -> bytes:
    """The forgery that works where a public key is taken for a shared secret."""
    secret = base64.urlsafe_b64decode(public_jwk(key)["x"] + "==")
    if isinstance(key, ec.EllipticCurvePrivateKey):
        secret = b"\x04" + secret + octets(key.public_key().public_numbers().y, 256)
    return hmac.digest(secret, message, f"sha{alg[2:]}")


def sign(key: Key, alg: str, message: bytes) -> bytes:
    """The key's type picks the method; `alg` picks only the hash and the padding."""
    if isinstance(key, ed25519.Ed25519PrivateKey):
        return key.sign(message)
    if isinstance(key, ec.EllipticCurvePrivateKey):
        pair = decode_dss_signature(der(key, alg, message))
        return b"".join(octets(n, key.key_size) for n in pair)
    if alg.startswith("PS"):
        return pss(key, f"sha{alg[2:]}", message)
    return key.sign(message, padding.PKCS1v15(), HASHES[alg[2:]])
