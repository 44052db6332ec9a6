//! HTTP through reqwest, with our own rules for redirects, credentials, size and time.

mod cause;
mod follow;
mod options;
mod route;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use futures_util::FutureExt as _;
use futures_util::future::BoxFuture;
use url::Url;

use self::cause::Cause;
use self::follow::Trail;
pub use self::options::{HttpOptions, MAX_REDIRECTS};
use self::route::Routes;
use super::address::Guard;
use super::header_command::{HeaderCommand, Printed};
use super::retry::{Retries, Tries};
use super::{Attempts, Caller, Credentials, Transport, activity, interrupt, lock};
use crate::record::{Exchange, FailureKind, Request};

pub struct Http {
    options: HttpOptions,
    routes: Routes,
    /// What the user can do about a body that is too large.
    size_flag: &'static str,
    retries: Retries,
    /// For addresses that a document chose, not the user.
    guard: Option<Guard>,
    /// Whether a redirect to another origin is refused.
    confined: bool,
    /// The response headers that scenarios check.
    checked: Mutex<BTreeSet<String>>,
}

/// What one request carries from attempt to attempt.
#[derive(Default)]
struct Course<'a> {
    tries: Tries<'a>,
    /// What the header command had printed for the last attempt.
    printed: Option<Arc<Printed>>,
    was_refused: bool,
    /// How often in a row it has had new headers.
    renewals: usize,
    /// Whether the last attempt's failure to connect need not last.
    may_pass: bool,
}

impl Http {
    pub fn new(options: HttpOptions) -> Self {
        Self {
            routes: Routes::new(&options),
            size_flag: "--max-size",
            retries: Retries::new(options.max_wait),
            options,
            guard: None,
            confined: false,
            checked: Mutex::default(),
        }
    }

    /// For hostile requests: they go to no other origin.
    pub fn confined(options: HttpOptions) -> Self {
        Self {
            confined: true,
            ..Self::new(options)
        }
    }

    /// Like `wary`, for the documents that signatures name. They have a size limit of their own.
    pub(super) fn for_documents(
        options: &HttpOptions,
        allow_private: bool,
        max_body: usize,
    ) -> Self {
        let mut http = Self::wary(options, allow_private);
        (http.options.max_body, http.size_flag) = (max_body, "--document");
        http
    }

    /// For a host that a site chose: every hop passes the guard, and nothing of the user's is sent.
    pub fn wary(options: &HttpOptions, allow_private: bool) -> Self {
        let options = HttpOptions {
            credentials: Credentials::default(),
            ..options.clone()
        };
        Self {
            guard: Some(Guard { allow_private }),
            ..Self::new(options)
        }
    }

    /// Sends a request once, whatever comes of it.
    pub(super) async fn once(&self, id: &str, request: &Request, caller: Caller) -> Exchange {
        (self.attempt(id, request, caller, &mut Course::default())).await
    }

    async fn attempt<'a>(
        &'a self,
        id: &str,
        request: &Request,
        caller: Caller,
        course: &mut Course<'a>,
    ) -> Exchange {
        let queued = Instant::now();
        let mut trail = Trail {
            redirects: Vec::new(),
            started: queued,
        };
        let quota = &self.options.quota;
        let sending = async {
            // What we send may be made of earlier answers, and the record keeps it too.
            let size = request.url.len() + request.body.as_ref().map_or(0, |body| body.0.len());
            quota.take(size).map_err(Cause::not_sent)?;
            (self.retries.turn(&mut course.tries).await).map_err(Cause::not_sent)?;
            self.options.rate.turn().await;
            // After all the waiting, since headers may last only seconds.
            if let Some(command) = self.command_for(&request.url, caller) {
                let printed = command.prepare(course.was_refused).await;
                if let Err(why) = &course.printed.insert(printed).headers {
                    return Err(Cause::new(FailureKind::Unreachable, why).passing());
                }
            }
            trail.started = Instant::now();
            let answer = self.follow(request, caller, &mut trail).await;
            activity::note(answer.as_ref().ok().map(|it| it.status));
            answer
        };
        let answer = interrupt::unless_raised(sending).await;
        quota.waited_since(queued);
        let answer = answer.unwrap_or_else(|| Err(Cause::not_sent(interrupt::MESSAGE)));
        course.may_pass = answer.as_ref().is_err_and(|cause| cause.may_pass);
        let mut request = request.clone();
        if let (Caller::User | Caller::Impostor, Ok(url)) = (caller, Url::parse(&request.url)) {
            let theirs = self.options.credentials.shown_for(caller, &url);
            let replaced = |name: &String| theirs.iter().any(|(their, _)| their == name);
            request.headers.retain(|(name, _)| !replaced(name));
            request.headers.extend(theirs);
        }
        Exchange {
            id: id.to_owned(),
            request,
            redirects: trail.redirects,
            failure: answer.as_ref().err().map(|cause| cause.failure.clone()),
            response: answer.ok(),
            millis: trail.started.elapsed().as_millis() as u64,
        }
    }

    /// The header command, if its headers go with such a request.
    fn command_for(&self, url: &str, caller: Caller) -> Option<&HeaderCommand> {
        let credentials = &self.options.credentials;
        let command = credentials.command.as_deref()?;
        (caller == Caller::User && credentials.is_for(&url.parse().ok()?)).then_some(command)
    }

    /// Whether the header command's headers were refused, and there are now others to try.
    async fn renewed(&self, sent: &Exchange, caller: Caller, course: &mut Course<'_>) -> bool {
        let url = sent.redirects.last().unwrap_or(&sent.request.url);
        let command = self.command_for(url, caller);
        let (Some(command), Some(used), Some(response)) =
            (command, &course.printed, &sent.response)
        else {
            return false;
        };
        if !matches!(response.status, 401 | 403) {
            command.worked();
            course.renewals = 0;
            return false;
        }
        let path = url.split('?').next().unwrap_or_default().to_owned();
        let renewed = command.renew(used, (response.status, path), course.renewals);
        (course.was_refused, course.renewals) = (true, course.renewals + 1);
        renewed.await
    }
}

impl Transport for Http {
    fn forgive(&self) {
        self.retries.forgive();
    }

    fn keep_header(&self, name: &str) {
        lock(&self.checked).insert(name.to_ascii_lowercase());
    }

    fn send(&self, id: String, request: Request, caller: Caller) -> BoxFuture<'_, Attempts> {
        async move {
            let (mut earlier, mut course) = (Vec::new(), Course::default());
            loop {
                let mut last = self.attempt(&id, &request, caller, &mut course).await;
                if !self.renewed(&last, caller, &mut course).await
                    && !(self.retries).again(&last, course.may_pass, &mut course.tries)
                {
                    return Attempts { earlier, last };
                }
                last.id = format!("{id}~{}", earlier.len() + 1);
                earlier.push(last);
            }
        }
        .boxed()
    }
}
