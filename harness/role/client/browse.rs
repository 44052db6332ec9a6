//! Has the client search a scripted registry (ARD 0.91 §5.3).
//!
//! Paging and following referrals are a client's choice, so one that does neither is not blamed.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::adapter::{ClientAdapter, ClientInput, HOST, Returned};
use crate::catalogue::{Condition, Edition, Req, req};
use crate::mocks::registry::{Heard, MAX_HEARD, Registry};
use crate::record::{Breach, Judgement, Stop, quote};
use crate::role::request;
use crate::runner::Case;
use crate::transport::adapter::Operation;

pub struct BrowseScript {
    name: &'static str,
    description: &'static str,
    topic: Topic,
}

#[derive(Clone, Copy)]
enum Topic {
    /// The path in the registry entry's `url`.
    Base(&'static str),
    /// The tokens to issue, and the path in a referral's `url`.
    Request(&'static [&'static str], Option<&'static str>),
    Sparse,
    Tokens(&'static [&'static str]),
    Referral(&'static str),
}

#[rustfmt::skip]
pub static SCRIPTS: &[BrowseScript] = &[
    script("base/origin", "A registry at an origin is searched at /search.", Topic::Base("")),
    script("base/trailing-slash", "A trailing slash on the base is not doubled.", Topic::Base("/")),
    script("base/prefix", "The last segment of the base's path is kept.", Topic::Base("/api/v1")),
    script("base/prefix-and-slash", "A base may have both a path and a trailing slash.", Topic::Base("/api/v1/")),
    script("base/prefix-like-endpoint", "A base that ends in /research still gets /search.", Topic::Base("/research")),
    script("request/first-page", "A plain search request fits the schema.", Topic::Request(&[], None)),
    script("request/next-page", "A request for a later page fits the schema.", Topic::Request(&["cGFnZTI"], None)),
    script("request/referred", "A request to a referred registry fits the schema.", Topic::Request(&[], Some("/peer/search"))),
    script("sparse-result", "A result with only identifier, score and source is accepted.", Topic::Sparse),
    script("token/base64", "A token with +, / and = goes back unchanged.", Topic::Tokens(&["a+b/cw==", "Pz8/Pj4+"])),
    script("token/opaque", "A token that looks like a number or an escape goes back unchanged.", Topic::Tokens(&["007", "next%2Fpage 3"])),
    script("referral/search-path", "A referral that ends in /search gets no second one.", Topic::Referral("/peer/search")),
    script("referral/other-path", "A referral is followed as it is, whatever its path ends in.", Topic::Referral("/peer/find")),
];

const fn script(name: &'static str, description: &'static str, topic: Topic) -> BrowseScript {
    BrowseScript {
        name,
        description,
        topic,
    }
}

impl Topic {
    fn requirement(self) -> Req {
        match self {
            Self::Base(_) => req!("consumer.registry-base"),
            Self::Request(..) => req!("consumer.request-valid"),
            Self::Sparse => req!("consumer.sparse-results"),
            Self::Tokens(_) => req!("consumer.token-echoed"),
            Self::Referral(_) => req!("federation.referral-as-is"),
        }
    }

    fn hint(self) -> &'static str {
        match self {
            Self::Base(_) => "drop any trailing slash from the entry's url, then add /search",
            Self::Request(..) => "POST JSON with only the members that ARD defines, none null",
            Self::Sparse => "require nothing of a result but identifier, score and source",
            Self::Tokens(_) => "copy the answer's pageToken, as it is, to the next request's root",
            Self::Referral(_) => "POST to a referral's url as it is: it is the whole address",
        }
    }
}

/// A request, by the registry that got it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Sent {
    Registry(Heard),
    Referred(Heard),
}

/// What came of one search.
struct SearchOutcome {
    returned: Returned,
    endpoint: String,
    heard: Vec<Heard>,
    /// The requests to the registry that a referral names.
    referred: Vec<Heard>,
}

impl BrowseScript {
    pub fn case(&self) -> Case {
        let id = format!("client/browse/{}", self.name);
        Case::new(&id, self.description, self.topic.requirement())
    }

    pub async fn play(
        &self,
        case: &str,
        client: &mut ClientAdapter,
        j: &mut Judgement,
    ) -> Result<(), Stop> {
        let seen = self.search(case, client, j.edition()).await?;
        seen.returned.check_contact(seen.heard.len())?;
        let faults = seen.faults(self.topic, j);
        // The mock has stopped logging requests, so only a fault in a logged search is certain.
        if seen.heard.len().max(seen.referred.len()) >= MAX_HEARD
            && (seen.searches().is_empty() || !faults.as_ref().is_ok_and(|all| !all.is_empty()))
        {
            return Err(Stop::Blocked(format!(
                "the client sent {MAX_HEARD} requests or more for one search, and we read no more than that; make it stop at `pages`"
            )));
        }
        let faults = faults?;
        let requirement = self.topic.requirement();
        j.saw(requirement);
        for fault in faults {
            j.report(requirement, "", fault, self.topic.hint());
        }
        let mut searches = seen.searches().into_iter();
        if let Topic::Base(_) = self.topic
            && let Some(doubled) = searches.find(|one| one.path() != seen.endpoint)
        {
            let message = format!(
                "the client requested {}, and many servers do not take that for {}",
                quote(doubled.path()),
                seen.endpoint
            );
            let breach = Breach::new(requirement, "", message).hint(self.topic.hint());
            j.breach(breach.when(Condition::DoubledSlash));
        }
        Ok(())
    }

    async fn search(
        &self,
        case: &str,
        client: &mut ClientAdapter,
        edition: Edition,
    ) -> Result<SearchOutcome, Stop> {
        let (base, tokens, referral): (_, &[&str], _) = match self.topic {
            Topic::Base(base) => (base, &[], None),
            Topic::Request(tokens, referral) => ("", tokens, referral),
            Topic::Sparse => ("", &[], None),
            Topic::Tokens(tokens) => ("", tokens, None),
            Topic::Referral(path) => ("", &[], Some(path)),
        };
        let page = |name: &str| {
            let identifier = identifier(edition, name);
            let mut result =
                json!({"identifier": identifier, "score": 80, "source": "https://harbour.example"});
            if !matches!(self.topic, Topic::Sparse) {
                result["displayName"] = json!("Tide tables");
                result["type"] = json!("application/mcp-server-card+json");
                result["url"] = json!(format!("https://harbour.example/{name}.json"));
            }
            json!({"results": [result]})
        };
        let mut pages: Vec<Value> = (0..=tokens.len())
            .map(|index| page(&format!("tides-{index}")))
            .collect();
        for (page, token) in pages.iter_mut().zip(tokens) {
            page["pageToken"] = json!(token);
        }
        let mut peer = None;
        if let (Some(path), Some(first)) = (referral, pages.first_mut()) {
            peer = stage(client, path, vec![page("tides-referred")]).await?;
            first["referrals"] = json!([{
                "identifier": identifier(edition, "peer"),
                "displayName": "Peer registry",
                "type": "application/ai-registry+json",
                "url": peer.as_ref().map(|peer| format!("{}{path}", peer.origin)),
            }]);
        }
        let endpoint = format!("{}/search", base.trim_end_matches('/'));
        let registry = stage(client, &endpoint, pages).await?;
        let asked = ClientInput {
            case,
            operation: Operation::Browse,
            input: json!({
                "registry": registry.as_ref().map(|it| format!("{}{base}", it.origin)),
                "text": "tide tables",
                "pages": tokens.len() + 1,
                "followReferrals": referral.is_some(),
            }),
            is_optional: referral.is_some() || !tokens.is_empty(),
        };
        let listen = || {
            let own = registry.iter().flat_map(Registry::heard);
            let referred = peer.iter().flat_map(Registry::heard);
            let sent = own.map(Sent::Registry).chain(referred.map(Sent::Referred));
            sent.collect()
        };
        let (returned, sent) = client.ask(&asked, listen)?;
        let (mut heard, mut referred) = (Vec::new(), Vec::new());
        for request in sent {
            match request {
                Sent::Registry(request) => heard.push(request),
                Sent::Referred(request) => referred.push(request),
            }
        }
        Ok(SearchOutcome {
            returned,
            endpoint,
            heard,
            referred,
        })
    }
}

async fn stage(
    client: &ClientAdapter,
    path: &str,
    pages: Vec<Value>,
) -> Result<Option<Registry>, Stop> {
    let staged =
        client.stage(async |authority| Registry::stage(HOST, path, pages, authority).await);
    staged.await
}

fn identifier(edition: Edition, name: &str) -> String {
    let prefix = &edition.traits().identifier_prefix;
    format!("{prefix}harbour.example:{name}")
}

impl SearchOutcome {
    fn searches(&self) -> Vec<&Heard> {
        let heard = self.heard.iter();
        heard
            .filter(|one| one.is_search_at(&self.endpoint))
            .collect()
    }

    fn faults(&self, topic: Topic, j: &Judgement) -> Result<Vec<String>, Stop> {
        let searches = self.searches();
        let unused = |feature: &str| match self.shortfall() {
            Some(fault) => Ok(vec![fault]),
            None => Err(Stop::Skipped(format!("the client does not {feature}"))),
        };
        let fault = match topic {
            Topic::Base(_) if searches.is_empty() => Some(missed(&self.endpoint, &self.heard)),
            _ if searches.is_empty() => {
                return Err(Stop::Inconclusive(missed(&self.endpoint, &self.heard)));
            }
            Topic::Request(tokens, referral) => {
                let mut judged = searches;
                if referral.is_some() && self.referred.is_empty() {
                    return unused("follow referrals");
                } else if !tokens.is_empty() && judged.len() == 1 {
                    return unused("page");
                }
                let referred = self.referred.iter();
                judged.extend(referred.filter(|one| one.is_post()));
                return Ok(judged.iter().flat_map(|one| misfits(one, j)).collect());
            }
            Topic::Tokens(_) if searches.len() == 1 => return unused("page"),
            Topic::Tokens(_) => searches.windows(2).find_map(wrong_token),
            Topic::Referral(_) if self.referred.is_empty() => return unused("follow referrals"),
            Topic::Referral(path) => {
                let exact = |one: &Heard| one.page.is_some() && one.target == path;
                (!self.referred.iter().any(exact)).then(|| missed(path, &self.referred))
            }
            Topic::Base(_) | Topic::Sparse => None,
        };
        Ok(fault.or_else(|| self.shortfall()).into_iter().collect())
    }

    /// The client has to return every result that it was served.
    fn shortfall(&self) -> Option<String> {
        let served = self.heard.iter().chain(&self.referred);
        let due = served.filter_map(|one| one.page.as_ref()?["results"][0]["identifier"].as_str());
        let fault = self.returned.shortfall(due)?;
        Some(format!("the registry's answer was valid, but {fault}"))
    }
}

fn missed(endpoint: &str, heard: &[Heard]) -> String {
    let lines = heard
        .iter()
        .map(|one| format!("{} {}", one.method, one.target));
    let lines = quote(&lines.collect::<Vec<_>>());
    format!("expected POST {endpoint}, but the client requested {lines}")
}

fn wrong_token(pair: &[&Heard]) -> Option<String> {
    let [before, next] = pair else { return None };
    let token = before.page.as_ref()?.get("pageToken")?;
    (next.body["pageToken"] != *token).then(|| {
        let (token, sent) = (quote(token), quote(&next.body));
        format!("the registry issued the token {token}, and the next request was {sent}")
    })
}

fn misfits(heard: &Heard, j: &Judgement) -> Vec<String> {
    if !request::is_json(&heard.content_type) {
        let media_type = quote(&heard.content_type);
        return vec![format!("the request's Content-Type is {media_type}")];
    }
    let errors = request::schema_errors(&heard.body, j).into_iter();
    errors
        .map(|error| format!("the client sent {}: {error}", quote(&heard.body)))
        .collect()
}
