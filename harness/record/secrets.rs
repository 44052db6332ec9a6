//! Takes the user's secrets out of a record, also where the target echoed them.
//!
//! This happens after judgement: rewriting an answer first could turn a good one into a bad one.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use url::form_urlencoded::byte_serialize;

use super::{Body, Finding, REDACTED, Record};

/// A shorter value would match ordinary text, unless its name says that it is a credential.
const SHORTEST: usize = 8;
const SHORTEST_CREDENTIAL: usize = 3;
const CREDENTIAL_WORDS: [&str; 7] = ["auth", "cookie", "key", "pass", "secret", "sig", "token"];

#[derive(Clone, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    /// Notes the value of a header or a parameter, in each spelling that could come back.
    pub fn add(&mut self, name: &str, value: &str) {
        let name = name.to_ascii_lowercase();
        let credential = CREDENTIAL_WORDS.iter().any(|word| name.contains(word));
        let shortest = if credential {
            SHORTEST_CREDENTIAL
        } else {
            SHORTEST
        };
        let mut parts = vec![value];
        if name == "cookie" {
            let cookies = value.split(';').filter_map(|pair| pair.split_once('='));
            parts.extend(
                cookies
                    .map(|(_, value)| value)
                    .filter(|value| value.len() >= SHORTEST),
            );
        } else {
            parts.extend(value.split_once(' ').map(|(_, token)| token.trim()));
        }
        for part in parts.into_iter().filter(|part| part.len() >= shortest) {
            let escaped = part.replace('\\', "\\\\").replace('"', "\\\"");
            self.0.extend([
                part.to_owned(),
                part.to_lowercase(),
                escaped.replace('/', "\\/"),
                escaped,
                byte_serialize(part.as_bytes()).collect(),
                utf8_percent_encode(part, NON_ALPHANUMERIC).to_string(),
            ]);
        }
        // The survey makes queries of the words in a registry's entries, in lower case.
        let words = value
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| credential && word.len() >= SHORTEST);
        self.0.extend(words.map(str::to_lowercase));
        // Longest first, so that no secret is left in pieces by a shorter one inside it.
        self.0.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        self.0.dedup();
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.scrub_text(&mut text.to_owned())
    }

    pub fn scrub(&self, record: &mut Record) {
        if self.0.is_empty() {
            return;
        }
        let mut texts = vec![&mut record.target];
        texts.extend(record.gaps.iter_mut().chain(&mut record.observations));
        texts.extend(record.settings.values_mut().flatten());
        texts.extend(record.witnessed.values_mut().flatten());
        texts.extend(
            record
                .requirements
                .iter_mut()
                .flat_map(|info| &mut info.untested),
        );
        for chain in &mut record.trust {
            texts.extend([&mut chain.file, &mut chain.identifier]);
            texts.extend(&mut chain.key);
            texts.extend(chain.links.iter_mut().map(|link| &mut link.detail));
        }
        for lead in &mut record.sources {
            texts.extend([&mut lead.url, &mut lead.outcome]);
            texts.extend(lead.redirects.iter_mut().chain(&mut lead.identifiers));
        }
        for result in &mut record.results {
            texts.extend(&mut result.reason);
            for place in result.findings.iter_mut().flat_map(Finding::places_mut) {
                texts.extend([&mut place.pointer, &mut place.message]);
                if let Some(source) = &mut place.source {
                    if self.scrub_text(&mut source.snippet) {
                        source.underline = (0, source.snippet.len());
                    }
                    texts.push(&mut source.file);
                }
            }
        }
        for exchange in &mut record.exchanges {
            texts.push(&mut exchange.request.url);
            texts.extend(&mut exchange.redirects);
            texts.extend(
                exchange
                    .failure
                    .as_mut()
                    .map(|failure| &mut failure.message),
            );
            let mut bodies = Vec::from_iter(&mut exchange.request.body);
            if let Some(response) = &mut exchange.response {
                texts.extend(response.headers.iter_mut().map(|(_, value)| value));
                bodies.push(&mut response.body);
            }
            bodies.into_iter().for_each(|body| self.scrub_body(body));
        }
        for text in texts {
            self.scrub_text(text);
        }
    }

    fn scrub_body(&self, body: &mut Body) {
        let mut text = String::from_utf8_lossy(&body.0).into_owned();
        if self.scrub_text(&mut text) {
            body.0 = text.into_bytes();
        }
    }

    /// Says whether anything was taken out.
    fn scrub_text(&self, text: &mut String) -> bool {
        let mut changed = false;
        for secret in &self.0 {
            // A message may have cut a long secret short, and marked the cut with an ellipsis.
            let cuts = (SHORTEST..secret.len())
                .rev()
                .filter_map(|end| secret.get(..end));
            let started = secret
                .get(..SHORTEST)
                .is_some_and(|start| text.contains(start));
            let cuts = cuts
                .take_while(|_| started)
                .map(|start| format!("{start}…"));
            for form in std::iter::once(secret.clone()).chain(cuts) {
                if text.contains(&form) {
                    *text = text.replace(&form, REDACTED);
                    changed = true;
                }
            }
        }
        changed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_found_in_the_form_that_a_query_gives_it() {
        let mut secrets = Secrets::default();
        secrets.add("password", "Pass9x");
        secrets.add("x-api-key", "live_AbCdEf123456.ZyXwVu98");
        let mut text = "pass9x live abcdef123456 zyxwvu98".into();
        secrets.scrub_text(&mut text);
        assert_eq!(text, "[redacted] live [redacted] [redacted]");
    }

    #[test]
    fn a_token_is_found_escaped_encoded_and_cut_short() {
        let mut secrets = Secrets::default();
        secrets.add("authorization", "Bearer abc/def+ghi=jkl");
        secrets.add("x-tenant", "eu");
        let mut text =
            r"eu abc/def+ghi=jkl abc\/def+ghi=jkl abc%2Fdef%2Bghi%3Djkl abc/def+gh…".into();
        secrets.scrub_text(&mut text);
        assert_eq!(text, "eu [redacted] [redacted] [redacted] [redacted]");
    }
}
