//! The closed set of checks, and the error that a failed one gives.
//!
//! A check is a refusal that a verifier could leave out and still reach "verified". Steps that
//! cannot be left out, such as decoding the header, have no name here.

use crate::record::TrustStatus;
use crate::rules::json::JsonError;

macro_rules! checks {
    ($($name:ident),+ $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Check { $($name),+ }

        #[cfg(test)]
        impl Check {
            pub const ALL: &[Self] = &[$(Self::$name),+];
        }
    };
}

checks! {
    Signed, Aligned, Profile, Contributor, SignerForm, SignerIsPublisher,
    SpiffeId, SvidChain, SvidName, SvidUsage, IssuerUsage,
    SafeAddress, DocumentId, KeyId, OneMethod, AssertionMethod, Controller, JwkOnly, SigningMethod,
    KeyType, KeyAlgorithm, KeyUse, KeyOperations, NoPrivatePart,
    Detached, Algorithm, Critical, Unencoded, HeaderType, HeaderParameters, KeyIdForm,
    UniqueMembers, CanonicalForm, Signature,
    SubjectType, SubjectUrl, SubjectIdentifier, SubjectVersion, SubjectDigest,
    DigestForm, ArtifactAtHand, ArtifactDigest, SourceDigest, AttestationDigest, AttestationSize,
    TimeForm, TimeOrder, Issued, Unexpired,
}

/// Why a link is broken.
#[derive(Clone)]
pub struct BrokenLink {
    pub status: TrustStatus,
    pub detail: String,
}

pub type LinkResult<T = ()> = Result<T, BrokenLink>;

impl BrokenLink {
    pub fn new(status: TrustStatus, detail: impl Into<String>) -> Self {
        let detail = detail.into();
        Self { status, detail }
    }

    pub fn invalid(detail: impl Into<String>) -> Self {
        Self::new(TrustStatus::Invalid, detail)
    }

    pub fn unsupported(detail: impl Into<String>) -> Self {
        Self::new(TrustStatus::Unsupported, detail)
    }

    pub fn unavailable(detail: impl Into<String>) -> Self {
        Self::new(TrustStatus::KeyUnavailable, detail)
    }
}

impl From<JsonError> for BrokenLink {
    /// A limit of ours is no fault of the text.
    fn from(error: JsonError) -> Self {
        let detail = format!("What is signed cannot be read: {error}.");
        match error {
            JsonError::Malformed { .. } => Self::invalid(detail),
            _ => Self::unsupported(detail),
        }
    }
}

/// Returns from the function with an invalid link. The arguments are those of `format!`.
macro_rules! refuse {
    ($($message:tt)+) => {
        return Err($crate::rules::trust::signature::check::BrokenLink::invalid(format!($($message)+)))
    };
}
pub(super) use refuse;
