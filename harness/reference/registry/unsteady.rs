//! What a registry in production does, and a correct one may: the variations that depend on time
//! or on earlier requests.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use super::change::Next;
use super::message::{Request, Response, Wire};
use super::value::{map, scatter, text};

/// How far one replica is behind.
const LAG: Duration = Duration::from_millis(1500);
/// Shorter than the pause that the rate limit asks for.
const TOKEN_LIFE: Duration = Duration::from_millis(900);

static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);

/// Each search draws scores of its own, and its tokens say which.
pub fn snapshots(mut request: Request, next: Next<'_>) -> BoxFuture<'_, Response> {
    let snapshot = unstamp(&mut request, '.').unwrap_or(request.turn);
    request.snapshot = Some(snapshot);
    Box::pin(async move { stamped(next.run(request).await, '.', snapshot) })
}

/// Only a token that was issued before the latest pause expires, so that a busy machine does not
/// make this a registry whose tokens cannot be used at all.
pub fn expiring_tokens(mut request: Request, next: Next<'_>) -> BoxFuture<'_, Response> {
    let now = || STARTED.elapsed().as_millis() as usize;
    let (pauses, since) = ((request.turn + 360) / 400, (request.turn + 360) % 400);
    let is_earlier = unstamp(&mut request, '^').is_some_and(|then| then < pauses);
    let age = unstamp(&mut request, '~').map_or(0, |issued| now().saturating_sub(issued));
    Box::pin(async move {
        if since == 0 {
            return Response {
                headers: vec![("retry-after", "1")],
                ..Response::error(429, "wait for a second")
            };
        }
        if is_earlier && age > TOKEN_LIFE.as_millis() as usize {
            return Response::error(400, "the page token has expired");
        }
        let response = next.run(request).await;
        stamped(stamped(response, '~', now()), '^', pauses)
    })
}

pub fn lagging_replica(mut request: Request, next: Next<'_>) -> BoxFuture<'_, Response> {
    if scatter(request.turn).is_multiple_of(3) {
        request.held = next.registry.held_before(LAG);
    }
    next.run(request)
}

pub fn growing(request: Request, next: Next<'_>) -> BoxFuture<'_, Response> {
    if request.turn % 40 == 39 {
        next.registry.add(stranger(1000 + request.turn / 40));
    }
    next.run(request)
}

pub fn flaky_gateway(request: Request, next: Next<'_>) -> BoxFuture<'_, Response> {
    let (status, wire) = match scatter(("gateway", request.turn)) % 160 {
        0 => (200, Wire::Cut),
        error @ 1..=3 => (
            501 + error as u16,
            Wire::Text("<h1>No upstream</h1>".to_owned()),
        ),
        _ => return next.run(request),
    };
    Box::pin(std::future::ready(Response {
        status,
        content_type: "text/html",
        wire,
        ..Response::ok(Value::Null)
    }))
}

/// An entry of another publisher, on the fixtures' topic.
pub fn stranger(number: usize) -> Value {
    json!({
        "identifier": format!("urn:air:elsewhere-{}.example:almanac-{number}", number % 3),
        "displayName": format!("Tide almanac {number}"),
        "type": (["application/mcp-server-card+json", "application/agent-card+json"][number % 2]),
        "url": format!("https://elsewhere.example/almanac-{number}.json"),
        "representativeQueries": ["tide almanac", "fog and cargo news"],
        "tags": ["beaches", "almanacs"],
    })
}

/// Takes the number that `stamped` put there off the request's token.
fn unstamp(request: &mut Request, mark: char) -> Option<usize> {
    let (token, stamp) = request.body["pageToken"].as_str()?.rsplit_once(mark)?;
    let (token, stamp) = (token.to_owned(), stamp.parse().ok()?);
    request.set("pageToken", token);
    Some(stamp)
}

fn stamped(mut response: Response, mark: char, stamp: usize) -> Response {
    map(&mut response.body, "pageToken", |token| match text(token) {
        "" => token.clone(),
        token => format!("{token}{mark}{stamp}").into(),
    });
    response
}
