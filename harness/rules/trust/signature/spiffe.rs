//! SPIFFE IDs, and the X.509 SVID that holds such an identity's key.

use std::time::Duration;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, UnixTime};
use webpki::{EndEntityCert, Error, KeyUsage};
use x509_parser::oid_registry::OID_SIG_ED448;
use x509_parser::prelude::{FromDer as _, GeneralName, X509Certificate};
use x509_parser::public_key::PublicKey;

use super::algorithm::Algorithm;
use super::check::{BrokenLink, Check, LinkResult, refuse};
use super::material::{Key, Material, beyond_us};
use super::signed_object::SignedObject;
use crate::record::quote;

const SVID_KEY: &str = "The SVID's key";

/// The SPIFFE ID standard, section 2, with the path that a leaf has to have (X509-SVID, 3.1).
pub fn is_id(identity: &str) -> bool {
    let is_part = |it: u8| it.is_ascii_alphanumeric() || b".-_".contains(&it);
    let is_name = |name: &str| !matches!(name, "" | "." | "..") && name.bytes().all(is_part);
    identity.strip_prefix("spiffe://").is_some_and(|rest| {
        let mut domain = rest.bytes().take_while(|it| *it != b'/');
        rest.contains('/')
            && rest.split('/').all(is_name)
            && !domain.any(|it| it.is_ascii_uppercase())
    })
}

impl SignedObject<'_> {
    pub fn svid(&self, identity: &str, algorithm: &Algorithm) -> LinkResult<Key> {
        let (Some(svid), Some(bundle)) = (self.sources.svid, self.sources.bundle) else {
            let detail =
                "A SPIFFE key is not published; supply the X.509 SVID and its trust bundle.";
            return Err(BrokenLink::unsupported(detail));
        };
        let chain = certificates(svid, "SVID")?;
        let roots = certificates(bundle, "trust bundle")?;
        let (der, intermediates) = chain.split_first().ok_or_else(|| unreadable("SVID"))?;
        let parsed = parse(der).ok_or_else(|| unreadable("SVID"))?;
        let leaf = EndEntityCert::try_from(der).map_err(|error| match error {
            Error::UnsupportedCriticalExtension => refusal(&error, false),
            _ => unreadable("SVID"),
        })?;
        self.name(&leaf, identity)?;
        self.usage(&parsed)?;
        let anchors: Result<Vec<_>, _> =
            roots.iter().map(webpki::anchor_from_trusted_cert).collect();
        let anchors = anchors.map_err(|_| unreadable("trust bundle"))?;
        let seconds = u64::try_from(self.sources.now.unix_timestamp()).unwrap_or_default();
        let now = UnixTime::since_unix_epoch(Duration::from_secs(seconds));
        // webpki leaves the issuers' key usage to its caller.
        let issuers_may_sign = |path: &webpki::VerifiedPath| {
            let mut issuers = path.intermediate_certificates();
            let may = issuers.all(|issuer| signs_certificates(&issuer.der()));
            match self.fails(Check::IssuerUsage, may) {
                true => Err(Error::EndEntityUsedAsCa),
                false => Ok(()),
            }
        };
        let path = leaf.verify_for_usage(
            webpki::ALL_VERIFICATION_ALGS,
            &anchors,
            intermediates,
            now,
            KeyUsage::client_auth(),
            None,
            Some(&issuers_may_sign),
        );
        if let Err(error) = path
            && self.fails(Check::SvidChain, false)
        {
            let mut issuers = intermediates.iter().chain(&roots);
            return Err(refusal(&error, issuers.any(constrains_uris)));
        }
        let key = parsed.public_key();
        if algorithm.name == "EdDSA" && key.algorithm.algorithm == OID_SIG_ED448 {
            return Err(beyond_us(SVID_KEY, "is on the curve Ed448"));
        }
        if let Ok(PublicKey::RSA(rsa)) = key.parsed() {
            // DER puts a zero before a number whose top bit is set.
            let modulus = rsa.modulus.strip_prefix(&[0]).unwrap_or(rsa.modulus);
            self.rsa_size(modulus, SVID_KEY)?;
        }
        Ok(Key {
            id: identity.to_owned(),
            material: Material::Certificate(der.clone()),
        })
    }

    fn name(&self, leaf: &EndEntityCert, identity: &str) -> LinkResult {
        let names: Vec<&str> = leaf.valid_uri_names().collect();
        if !self.fails(Check::SvidName, names == [identity]) {
            return Ok(());
        }
        Err(match names[..] {
            // A run takes one SVID, and a manifest may have several workloads.
            [other] if is_id(other) => BrokenLink::unavailable(format!(
                "The SVID is that of {}; supply the one of this identity.",
                quote(other)
            )),
            _ => BrokenLink::invalid(format!(
                "The SVID is for {}; its one URI name has to be the identity.",
                quote(&names)
            )),
        })
    }

    /// X509-SVID, 4.3 and 5.2. webpki refuses a leaf that has the CA flag.
    fn usage(&self, leaf: &X509Certificate) -> LinkResult {
        let usage = leaf.key_usage().ok().flatten();
        let only_signs = usage
            .map(|it| it.value)
            .is_some_and(|it| it.digital_signature() && !it.key_cert_sign() && !it.crl_sign());
        if self.fails(Check::SvidUsage, only_signs) {
            refuse!(
                "The SVID's leaf has the wrong key usage; issue it with `digitalSignature`, and without `keyCertSign` and `cRLSign`."
            );
        }
        Ok(())
    }
}

fn parse<'a>(der: &'a CertificateDer) -> Option<X509Certificate<'a>> {
    X509Certificate::from_der(der).ok().map(|(_, it)| it)
}

fn signs_certificates(der: &CertificateDer) -> bool {
    parse(der).is_some_and(|issuer| {
        let usage = issuer.key_usage();
        usage.is_ok_and(|usage| usage.is_none_or(|usage| usage.value.key_cert_sign()))
    })
}

fn constrains_uris(der: &CertificateDer) -> bool {
    parse(der).is_some_and(|issuer| {
        let constraints = issuer.name_constraints().ok().flatten().into_iter();
        let lists =
            constraints.flat_map(|it| [&it.value.permitted_subtrees, &it.value.excluded_subtrees]);
        let mut subtrees = lists.flatten().flatten();
        subtrees.any(|subtree| matches!(subtree.base, GeneralName::URI(_)))
    })
}

/// Tells a chain that is broken from one that webpki cannot judge.
fn refusal(error: &Error, has_uri_constraint: bool) -> BrokenLink {
    let unchecked = |what| {
        BrokenLink::unsupported(format!(
            "We cannot check the SVID's chain, since it {what}; verify it with SPIFFE's own tools."
        ))
    };
    let fault = match error {
        Error::UnsupportedSignatureAlgorithmContext(_)
        | Error::UnsupportedSignatureAlgorithmForPublicKeyContext(_) => {
            return unchecked("is signed with a curve or a hash that we lack, such as P-521");
        }
        // webpki takes every constraint on URIs for broken.
        Error::NameConstraintViolation if has_uri_constraint => {
            return unchecked("has a constraint on URI names");
        }
        Error::UnsupportedCriticalExtension => {
            return unchecked("has a critical extension that we do not know");
        }
        Error::MaximumNameConstraintComparisonsExceeded
        | Error::MaximumPathBuildCallsExceeded
        | Error::MaximumPathDepthExceeded
        | Error::MaximumSignatureChecksExceeded => return unchecked("is too long or too tangled"),
        Error::CertExpired { .. } => "a certificate has expired",
        Error::CertNotValidYet { .. } => "a certificate is not valid yet",
        Error::UnknownIssuer => "no authority there issued it",
        Error::InvalidSignatureForPublicKey => "an issuer's signature does not match",
        Error::CaUsedAsEndEntity => "its leaf is a CA",
        Error::EndEntityUsedAsCa => "an issuer may not sign certificates",
        Error::PathLenConstraintViolated => "it is longer than an issuer allows",
        Error::NameConstraintViolation => "an issuer may not certify one of its names",
        Error::RequiredEkuNotFoundContext(_) => "its extended key usage lacks `clientAuth`",
        _ => "a certificate is malformed",
    };
    BrokenLink::invalid(format!(
        "The SVID does not chain to the trust bundle: {fault}. Supply a current SVID, leaf first."
    ))
}

/// A PEM file less all but its certificates. Empty if it cannot be read.
pub fn certificates_in(pem: &[u8]) -> String {
    let section = |der: &CertificateDer| {
        let body = STANDARD.encode(der);
        format!("-----BEGIN CERTIFICATE-----\n{body}\n-----END CERTIFICATE-----\n")
    };
    let all = certificates(pem, "file").unwrap_or_default();
    all.iter().map(section).collect()
}

fn certificates(pem: &[u8], what: &str) -> LinkResult<Vec<CertificateDer<'static>>> {
    let pem = crate::rules::json::without_bom(pem);
    let all: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem).collect();
    all.ok()
        .filter(|all| !all.is_empty())
        .ok_or_else(|| unreadable(what))
}

fn unreadable(what: &str) -> BrokenLink {
    let detail = format!("The {what} cannot be read; supply X.509 certificates in PEM.");
    BrokenLink::unavailable(detail)
}
