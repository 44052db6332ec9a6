"""Vectors for a SPIFFE identity, whose key is the leaf of an X.509 SVID."""

from datetime import UTC, datetime

import keys
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID
from draft import HOST, SUBJECT, Draft, Edit, Topic, both, drop, put
from signatures import stranger

ID = f"spiffe://{HOST}/tides"
USAGES = (
    "digital_signature",
    "content_commitment",
    "key_encipherment",
    "data_encipherment",
    "key_agreement",
    "key_cert_sign",
    "crl_sign",
    "encipher_only",
    "decipher_only",
)


def key_of(name: str) -> ec.EllipticCurvePrivateKey:
    return keys.elliptic(name, 521 if name == "P-521 root" else 256)


def certificate(
    holder: str,
    issuer: str,
    *uris: str,
    ca: bool = False,
    years: tuple[int, int] = (2025, 2027),
    signed_by: str = "",
    usage: tuple[str, ...] | None = None,
    only_uris_of: str = "",
) -> x509.Certificate:
    """The names of the holder and the issuer are also those of their keys."""

    def name(text: str) -> x509.Name:
        return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, text)])

    if usage is None:
        usage = ("digital_signature" if holder == "publisher" else "key_cert_sign",)
    builder = (
        x509.CertificateBuilder()
        .subject_name(name(holder))
        .issuer_name(name(issuer))
        .public_key(key_of(holder).public_key())
        .serial_number(int.from_bytes(keys.seed(f"{holder} {uris} {ca} {years}", 8)))
        .not_valid_before(datetime(years[0], 1, 1, tzinfo=UTC))
        .not_valid_after(datetime(years[1], 1, 1, tzinfo=UTC))
        .add_extension(x509.BasicConstraints(ca, None), critical=True)
    )
    if usage:
        bits = x509.KeyUsage(**{name: name in usage for name in USAGES})
        builder = builder.add_extension(bits, critical=True)
    if only_uris_of:
        permitted = [x509.UniformResourceIdentifier(only_uris_of)]
        constraints = x509.NameConstraints(permitted, None)
        builder = builder.add_extension(constraints, critical=True)
    if uris:
        names = x509.SubjectAlternativeName(map(x509.UniformResourceIdentifier, uris))
        builder = builder.add_extension(names, critical=False)
    if holder == "publisher":
        purposes = [ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.CLIENT_AUTH]
        builder = builder.add_extension(x509.ExtendedKeyUsage(purposes), critical=False)
    return builder.sign(
        key_of(signed_by or issuer), hashes.SHA256(), ecdsa_deterministic=True
    )


def pem(*chain: x509.Certificate) -> str:
    return "".join(it.public_bytes(serialization.Encoding.PEM).decode() for it in chain)


def svid(*chain: x509.Certificate) -> Edit:
    return put("input.svid", pem(*chain))


def claiming(identity: str) -> Edit:
    leaf = certificate("publisher", "root", identity)
    return both(put("manifest.identity", identity), svid(leaf))


ROOT = certificate("root", "root", f"spiffe://{HOST}", ca=True)


def topic() -> Topic:
    t = Topic(
        "spiffe", Draft(SUBJECT, "ES256", ID), requirement="trust.reject-unproven"
    )
    both(claiming(ID), put("input.bundle", pem(ROOT)))(t.start)
    other = certificate("other root", "other root", f"spiffe://{HOST}", ca=True)
    t.valid(
        "second-root",
        "A bundle may hold several roots.",
        put("input.bundle", pem(other, ROOT)),
    )
    lower = certificate("publisher", "middle", ID)
    t.valid(
        "intermediate",
        "An SVID may chain through an intermediate.",
        svid(lower, certificate("middle", "root", ca=True)),
    )
    t.invalid("intermediate-missing", "A chain with a gap is refused.", svid(lower))
    t.invalid(
        "intermediate-not-ca",
        "An issuer that is no CA is refused.",
        svid(lower, certificate("middle", "root")),
    )
    t.invalid(
        "intermediate-may-not-certify",
        "An issuer without keyCertSign is refused.",
        svid(lower, certificate("middle", "root", ca=True, usage=("crl_sign",))),
    )
    t.either(
        "uri-constraint",
        "A verifier may be unable to check a constraint on URI names.",
        svid(lower, certificate("middle", "root", ca=True, only_uris_of=HOST)),
    )
    t.either(
        "p521-root",
        "X509-SVID does not say which curves a verifier has to know.",
        svid(certificate("publisher", "P-521 root", ID)),
        put("input.bundle", pem(certificate("P-521 root", "P-521 root", ca=True))),
    )
    t.valid("svid", "An SVID that chains to the bundle gives the key.")
    t.invalid(
        "no-svid", "Without an SVID, an entry is not verified.", drop("input.svid")
    )
    t.invalid(
        "no-bundle", "Without a bundle, an entry is not verified.", drop("input.bundle")
    )
    t.invalid(
        "other-root",
        "An SVID from another root is refused.",
        put("input.bundle", pem(other)),
    )
    t.invalid(
        "own-root",
        "A root that comes with the SVID is not trusted.",
        svid(certificate("publisher", "other root", ID), other),
    )
    for name, text, leaf in [
        (
            "forged-issuer",
            "that only names the root",
            certificate("publisher", "root", ID, signed_by="stranger"),
        ),
        (
            "expired",
            "that has expired",
            certificate("publisher", "root", ID, years=(2025, 2026)),
        ),
        (
            "not-yet-valid",
            "that is not yet valid",
            certificate("publisher", "root", ID, years=(2027, 2028)),
        ),
        (
            "other-workload",
            "for another workload",
            certificate("publisher", "root", f"{ID}-test"),
        ),
        (
            "two-ids",
            "with two URI names",
            certificate("publisher", "root", ID, f"{ID}-test"),
        ),
        ("no-id", "with no URI name", certificate("publisher", "root")),
        (
            "leaf-is-ca",
            "whose leaf is a CA",
            certificate("publisher", "root", ID, ca=True),
        ),
    ]:
        t.invalid(name, f"An SVID {text} is refused.", svid(leaf))
    for name, text, usage in [
        ("signs-certificates", "keyCertSign", ("digital_signature", "key_cert_sign")),
        ("signs-crls", "cRLSign", ("digital_signature", "crl_sign")),
        ("may-not-sign", "no digitalSignature", ("key_agreement",)),
    ]:
        leaf = certificate("publisher", "root", ID, usage=usage)
        t.invalid(f"leaf-{name}", f"A leaf with {text} is refused.", svid(leaf))
    t.either(
        "leaf-without-usage",
        "X509-SVID has issuers set a key usage, but does not have verifiers demand one.",
        svid(certificate("publisher", "root", ID, usage=())),
    )
    t.invalid(
        "id-no-path",
        "A leaf's SPIFFE ID has to have a path.",
        claiming(f"spiffe://{HOST}"),
    )
    for name, identity in [
        ("port", f"spiffe://{HOST}:8443/tides"),
        ("user", f"spiffe://pilot@{HOST}/tides"),
        ("query", f"{ID}?a=1"),
        ("dot-segment", f"spiffe://{HOST}/a/../tides"),
        ("trailing-slash", f"{ID}/"),
    ]:
        t.invalid(f"id-{name}", f"{identity} is no SPIFFE ID.", claiming(identity))
    t.requirement = "trust.reject-misaligned"
    t.invalid(
        "other-trust-domain",
        "An SVID of an unrelated trust domain is refused.",
        claiming("spiffe://ferry.example/tides"),
    )
    t.requirement = "sig.reject-tampered"
    t.invalid(
        "wrong-key",
        "A signature by another key than the leaf's is refused.",
        stranger("ES256"),
    )
    return t
