//! One case's traffic with the registry. Every response that passes through here is judged.
//!
//! `pageSize` is only a ceiling, so a short page does not end a walk; a missing token does.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use tokio::sync::RwLock;
use url::Url;

use super::answer::{Answer, Item, Page, STUCK_PAGES};
use super::call::{Call, Validity};
use super::model::Model;
use super::queries::BROAD;
use super::review::Review;
use crate::record::{EXCHANGE_CASES, Exchange, FailureKind, Judgement, Stop};
use crate::rules::json::MAX_DEPTH;
use crate::rules::response::{self, Asked};
use crate::transport::{ReplayLog, Transport};

/// A token that is older than this when it fails may have expired.
const OLD_TOKEN: Duration = Duration::from_millis(250);
/// A token that fails after we held it back for this long proves nothing.
const LONG_WAIT: Duration = Duration::from_secs(1);
/// How often a walk starts again.
const RESTARTS: usize = 2;

/// The registry under test.
#[derive(Clone, Copy)]
pub struct Registry<'a> {
    pub base: &'a Url,
    pub transport: &'a dyn Transport,
    pub replay_log: &'a ReplayLog,
    /// Each request shares this. A walk that starts again takes it alone, so that its tokens do not
    /// queue behind other requests once more.
    pub turns: &'a RwLock<()>,
}

/// Whether time can explain that a token did not work.
#[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
enum TokenAge {
    Fresh,
    Old,
    HeldBack,
}

pub struct Session<'a> {
    registry: Registry<'a>,
    model: &'a Model,
    name: String,
    sent: usize,
    is_alone: bool,
    pub exchanges: Vec<Exchange>,
    /// What the response rules made of the traffic.
    pub responses: Judgement,
    /// What the judge made of it.
    pub review: Review,
}

impl<'a> Session<'a> {
    pub fn new(registry: Registry<'a>, model: &'a Model, name: &str, responses: Judgement) -> Self {
        Self {
            registry,
            model,
            review: Review::default(),
            name: name.to_owned(),
            sent: 0,
            is_alone: false,
            exchanges: Vec::new(),
            responses,
        }
    }

    /// Sends a call, and follows its tokens for at most `pages` pages.
    pub async fn walk(&mut self, call: Call, pages: usize) -> Result<Answer, Stop> {
        let mut answer = self.begin(call).await?;
        self.follow(&mut answer, pages).await?;
        self.review.add(&answer, self.model);
        Ok(answer)
    }

    /// A registry that has died or locked us out answers everything so, whatever the input.
    pub async fn confirm_alive(&mut self) -> Result<(), Stop> {
        let text = self.model.main_text().map_or(BROAD[0], |(text, _)| text);
        let valid = Call::search(serde_json::json!({"query": {"text": text}}));
        self.walk(valid, 1).await?.first.unobstructed()
    }

    /// The content may change, so ask again before blaming a difference between answers.
    pub async fn confirm_unchanged(&mut self, answers: &[&Answer]) -> Result<(), Stop> {
        for before in answers {
            let after = self
                .walk(before.call.clone(), before.pages().count())
                .await?;
            if after.unobstructed()?.fingerprint() != before.fingerprint() {
                let reason = "the registry's answers changed while we compared them";
                return Err(Stop::Inconclusive(reason.to_owned()));
            }
        }
        Ok(())
    }

    /// Follows an answer's tokens until it has at most `pages` pages. A token may expire while we
    /// wait, and the walk then starts again.
    pub async fn follow(&mut self, answer: &mut Answer, pages: usize) -> Result<(), Stop> {
        if self.turn_pages(answer, pages, true).await? == TokenAge::Fresh {
            return Ok(());
        }
        let _alone = self.registry.turns.write().await;
        self.is_alone = true;
        let walked = self.walk_again(answer, pages).await;
        self.is_alone = false;
        walked
    }

    async fn walk_again(&mut self, answer: &mut Answer, pages: usize) -> Result<(), Stop> {
        for restart in 1..=RESTARTS {
            *answer = self.begin(answer.call.clone()).await?.unobstructed()?;
            if self.turn_pages(answer, pages, restart < RESTARTS).await? == TokenAge::Fresh {
                return Ok(());
            }
        }
        let reason = "a page token stopped working each time that we had to wait before using it";
        Err(Stop::Inconclusive(reason.to_owned()))
    }

    async fn begin(&mut self, call: Call) -> Result<Answer, Stop> {
        Ok(Answer {
            first: self.send(&call).await?,
            call,
            later: Vec::new(),
            stuck: false,
        })
    }

    /// Stops at a token that may have expired, and gives its age. Only a wait of ours excuses one
    /// on the last try, since a registry that is slow can have broken tokens too.
    async fn turn_pages(
        &mut self,
        answer: &mut Answer,
        pages: usize,
        may_restart: bool,
    ) -> Result<TokenAge, Stop> {
        let key = |item: Item<'_>| {
            let key = item.key().map(|term| term.map(str::to_owned));
            item.identifier().map(|_| key)
        };
        let mut seen: HashSet<_> = answer.items().filter_map(key).collect();
        let mut stuck = 0;
        while answer.later.len() + 1 < pages && answer.last().status == 200 && !answer.stuck {
            let Some(token) = answer.last().token() else {
                break;
            };
            let page = self.send(&answer.call.with_token(token)).await?;
            page.unobstructed()?;
            let before = seen.len();
            seen.extend(page.items(answer.call.endpoint).filter_map(key));
            // An expired token is refused, or it leads to the first page or to an empty one.
            if seen.len() == before {
                match self.age_of_token(answer.last()) {
                    TokenAge::Fresh => {}
                    TokenAge::Old if !may_restart => {}
                    age => return Ok(age),
                }
            }
            stuck = if seen.len() == before { stuck + 1 } else { 0 };
            answer.stuck = stuck >= STUCK_PAGES && page.token().is_some();
            answer.later.push(page);
        }
        Ok(TokenAge::Fresh)
    }

    /// The age that this page's token had in the request that was just answered.
    fn age_of_token(&self, page: &Page) -> TokenAge {
        let look = || {
            let age = page.received.map(|at| at.elapsed()).unwrap_or_default();
            let answering = self.exchanges.last().map_or(0, |it| it.millis);
            match age.saturating_sub(Duration::from_millis(answering)) {
                waited if waited >= LONG_WAIT => TokenAge::HeldBack,
                _ if age >= OLD_TOKEN => TokenAge::Old,
                _ => TokenAge::Fresh,
            }
        };
        let name = format!("token-age/{}", self.name);
        self.registry.replay_log.see(&name, look)
    }

    /// Keeps the requests that have just failed from counting towards giving up on the registry.
    pub fn forgive(&self) {
        self.registry.transport.forgive();
    }

    async fn send(&mut self, call: &Call) -> Result<Page, Stop> {
        self.sent += 1;
        let id = format!("{}#{}", self.name, self.sent);
        let request = call.request(self.registry.base);
        let _turn = match self.is_alone {
            true => None,
            false => Some(self.registry.turns.read().await),
        };
        let attempts = self.registry.transport.send(id, request, call.caller).await;
        for exchange in attempts.earlier {
            // Only the last attempt is the answer, but a 429 on the way has rules of its own.
            let _ = self.judge(call, exchange);
        }
        self.judge(call, attempts.last)
    }

    fn judge(&mut self, call: &Call, exchange: Exchange) -> Result<Page, Stop> {
        let mut found = self.responses.fork();
        let status = exchange.response.as_ref().map_or(0, |it| it.status);
        found.set_subject(&kind_of(call, status, &self.name));
        let page = read(call, &exchange, &mut found);
        for place in found.places_mut() {
            place.exchange = Some(exchange.id.clone());
        }
        self.responses.merge(found);
        self.exchanges.push(exchange);
        page
    }
}

/// What a baseline calls this kind of response. A refusal is named with its case, which always
/// provokes it. Other responses are not, since content or chance decides which case meets them.
/// A refusal of a generated request has no name, since only some seeds draw it.
fn kind_of(call: &Call, status: u16, case: &str) -> String {
    let kind = format!("{:?} {status}", call.endpoint);
    let is_drawn = case.starts_with("generated/") || case.starts_with(EXCHANGE_CASES);
    match status {
        400..=428 if is_drawn => String::new(),
        400..=428 if call.validity != Validity::Valid => format!("{kind} in {case}"),
        _ => kind,
    }
}

fn read(call: &Call, exchange: &Exchange, j: &mut Judgement) -> Result<Page, Stop> {
    let mut page = Page {
        exchange: exchange.id.clone(),
        received: Some(Instant::now()),
        had_credentials: exchange.request.has_credentials(),
        ..Page::default()
    };
    match exchange.answer() {
        Err(failure) if failure.kind == FailureKind::Dropped => page.dropped = Some(failure),
        Err(failure) => return Err(Stop::Blocked(failure.message)),
        Ok(response) => {
            let asked = Asked {
                endpoint: call.endpoint,
                body: &call.members,
                malformed: call.validity == Validity::Malformed,
            };
            page.status = response.status;
            page.headers.clone_from(&response.headers);
            page.absent = response::is_absent(call.endpoint, response);
            page.body = match response::judge(&asked, response, j) {
                Err(_) if response.status == 200 => {
                    let reason = format!("an answer is nested more than {MAX_DEPTH} levels deep");
                    return Err(Stop::Blocked(reason));
                }
                body => body.unwrap_or_default(),
            };
        }
    }
    Ok(page)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_that_depends_on_the_seed_is_no_subject_of_a_baseline() {
        let call = Call::text("tide", 1);
        assert_eq!(kind_of(&call, 400, "generated/1/27"), "");
        assert_eq!(kind_of(&call, 400, "error/odd"), "Search 400 in error/odd");
        assert_eq!(kind_of(&call, 200, "generated/1/27"), "Search 200");
    }
}
