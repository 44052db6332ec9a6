//! The closed set of checks, and what a failed one leaves behind.
//!
//! A check is a refusal that a verifier could leave out and still reach "verified". Steps that
//! cannot be left out, such as decoding the header, have no name here.

use crate::record::TrustStatus;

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
    SpiffeId, SvidChain, SvidName,
    SafeAddress, DocumentId, KeyId, OneMethod, AssertionMethod, Controller,
    KeyType, KeyAlgorithm, KeyUse, KeyOperations, NoPrivatePart,
    Detached, Algorithm, Critical, HeaderType, HeaderParameters, KeyIdForm,
    UniqueMembers, CanonicalForm, Signature,
    SubjectType, SubjectUrl, SubjectIdentifier, SubjectVersion, SubjectDigest,
    DigestForm, ArtifactAtHand, ArtifactDigest, SourceDigest, AttestationDigest, AttestationSize,
    TimeForm, Issued, Unexpired,
}

/// Why a link is broken.
pub struct Break {
    pub status: TrustStatus,
    pub detail: String,
}

pub type Checked<T = ()> = Result<T, Break>;

impl Break {
    pub fn new(status: TrustStatus, detail: impl Into<String>) -> Self {
        let detail = detail.into();
        Self { status, detail }
    }

    pub fn invalid(detail: impl Into<String>) -> Self {
        Self::new(TrustStatus::Invalid, detail)
    }
}

/// Breaks the link as invalid unless the check holds. The message is built only then.
macro_rules! require {
    ($trial:expr, $check:ident, $holds:expr, $($message:tt)+) => {
        if $trial.fails($crate::rules::signature::Check::$check, $holds) {
            return Err($crate::rules::signature::check::Break::invalid(format!($($message)+)));
        }
    };
}
pub(super) use require;
