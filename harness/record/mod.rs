//! Findings, outcomes and the run record, of which every report is a pure function.

mod case;
mod certificate;
mod change;
mod discovery;
mod exchange;
mod feature;
mod finding;
mod gate;
mod judgement;
mod load;
mod redact;
mod run;
mod text;
mod traffic;
mod trust;
mod waiver;

pub use case::{CaseResult, EXCHANGE_CASES, Outcome, Stop};
pub use certificate::{Certificate, Reservation, Role, RunSummary, Summary, Timestamp};
pub use change::{Against, Change, ChangeKind, Party};
pub use discovery::{Finds, Lead, Mechanism, Reader};
pub use exchange::{Body, Exchange, Failure, FailureKind, Header, REDACTED, Request, Response};
pub use feature::{Feature, FeatureName, FeatureState};
pub use finding::{Finding, Place, Source};
pub use judgement::{Breach, Judgement, quote};
pub use redact::{PIECE, Redactor, is_word};
pub use run::{
    DEMO_TARGET, ERROR_GAP, FORMAT, Logged, OWN_EDITION, Profile, Record, RequirementInfo, Setting,
    Tool, Verdict,
};
pub use text::cut;
pub use traffic::{Latency, Setback, Traffic};
pub use trust::{Chain, Link, LinkState, TRUST_COUNTS, TrustStatus};
pub use waiver::{Waiver, Waivers};
