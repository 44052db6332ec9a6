//! One case's traffic with the registry. Every response that passes through here is judged.
//!
//! `pageSize` is only a ceiling, so a short page does not end a walk; a missing token does.

use std::collections::HashSet;

use url::Url;

use super::answer::{Answer, Item, Page, STUCK_PAGES};
use super::call::{Call, Validity};
use super::model::Model;
use super::queries::BROAD;
use super::review::Review;
use crate::record::{Exchange, FailureKind, Judgement, Stop};
use crate::rules::json::MAX_DEPTH;
use crate::rules::response::{self, Asked};
use crate::transport::Transport;

/// The registry under test.
#[derive(Clone, Copy)]
pub struct Registry<'a> {
    pub base: &'a Url,
    pub transport: &'a dyn Transport,
}

pub struct Session<'a> {
    registry: Registry<'a>,
    model: &'a Model,
    name: String,
    sent: usize,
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
            exchanges: Vec::new(),
            responses,
        }
    }

    /// Sends a call, and follows its tokens for at most `pages` pages.
    pub async fn walk(&mut self, call: Call, pages: usize) -> Result<Answer, Stop> {
        let mut answer = Answer {
            first: self.send(&call).await?,
            call,
            later: Vec::new(),
            stuck: false,
        };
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

    /// Follows an answer's tokens until it has at most `pages` pages.
    pub async fn follow(&mut self, answer: &mut Answer, pages: usize) -> Result<(), Stop> {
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
            stuck = if seen.len() == before { stuck + 1 } else { 0 };
            answer.stuck = stuck >= STUCK_PAGES && page.token().is_some();
            answer.later.push(page);
        }
        Ok(())
    }

    /// Keeps the requests that have just failed from counting towards giving up on the registry.
    pub fn forgive(&self) {
        self.registry.transport.forgive();
    }

    async fn send(&mut self, call: &Call) -> Result<Page, Stop> {
        self.sent += 1;
        let id = format!("{}#{}", self.name, self.sent);
        let request = call.request(self.registry.base);
        let attempts = self.registry.transport.send(id, request, call.caller).await;
        for exchange in attempts.earlier {
            // Only the last attempt is the answer, but a 429 on the way has rules of its own.
            let _ = self.judge(call, exchange);
        }
        self.judge(call, attempts.last)
    }

    /// What a baseline calls this kind of response. A refusal is named with its case, which always
    /// provokes it. Other responses are not, since content or chance decides which case meets them.
    fn kind_of(&self, call: &Call, exchange: &Exchange) -> String {
        let status = exchange.response.as_ref().map_or(0, |it| it.status);
        let kind = format!("{:?} {status}", call.endpoint);
        match status {
            400..=428 if call.validity != Validity::Valid => format!("{kind} in {}", self.name),
            _ => kind,
        }
    }

    fn judge(&mut self, call: &Call, exchange: Exchange) -> Result<Page, Stop> {
        let mut found = self.responses.fork();
        found.set_subject(&self.kind_of(call, &exchange));
        let page = read(call, &exchange, &mut found);
        for place in found.places_mut() {
            place.exchange = Some(exchange.id.clone());
        }
        self.responses.merge(found);
        self.exchanges.push(exchange);
        page
    }
}

fn read(call: &Call, exchange: &Exchange, j: &mut Judgement) -> Result<Page, Stop> {
    let mut page = Page {
        exchange: exchange.id.clone(),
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
