//! Reaches the thing under test.

pub mod activity;
pub mod adapter;
mod address;
pub mod coding;
pub mod console;
mod credentials;
mod fetch;
mod folder;
mod header_command;
mod http;
mod impostor;
pub mod interrupt;
pub mod large_file;
mod pace;
pub mod platform;
mod playback;
pub mod process;
mod proxy;
mod quota;
mod replay_log;
mod retain;
mod retry;
pub mod secrets;
pub mod startup;
pub mod tls;

use std::sync::{Mutex, MutexGuard, PoisonError};

use futures_util::future::BoxFuture;

pub use credentials::Credentials;
pub use fetch::Fetcher;
pub use folder::Folder;
pub use header_command::{HeaderCommand, header_lines};
pub use http::{Http, HttpOptions, MAX_REDIRECTS};
pub use pace::Rate;
pub use playback::Playback;
pub use proxy::Proxies;
pub use quota::Quota;
pub use replay_log::ReplayLog;

use crate::record::{Exchange, Request};

/// What common HTTP libraries call themselves.
pub const LIBRARY_AGENTS: [&str; 3] = ["python-requests/2.32.3", "Go-http-client/1.1", "node"];

/// The one seam that all HTTP traffic crosses.
pub trait Transport: Sync {
    /// Sends a request, and says what came of it. `id` names the exchange in the record.
    fn send(&self, id: String, request: Request, caller: Caller) -> BoxFuture<'_, Attempts>;

    /// Forgets the requests that have just come to nothing, because we provoked that ourselves.
    fn forgive(&self) {}

    /// Keeps this header of every later response, beside those that the rules read.
    fn keep_header(&self, _name: &str) {}
}

/// Whether a request carries the user's headers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Caller {
    #[default]
    User,
    Anonymous,
    /// Carries them with made-up values in place of the secret ones.
    Impostor,
}

/// A request is sent again after a rate limit, an outage, or a refusal of headers that can be renewed.
pub struct Attempts {
    pub earlier: Vec<Exchange>,
    pub last: Exchange,
}

/// Locks a mutex, even after a thread has panicked while holding it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
