//! Page sizes and tokens for Search and List (ARD 0.91 §5.3.2, §5.3.4).

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};

use super::message::{Request, Route};
use super::value::{OrRefusal, positive, set, string};

pub const MAX_SIZE: usize = 100;

/// The member of a response that holds the page.
pub fn member(route: Route) -> &'static str {
    if route == Route::List {
        "items"
    } else {
        "results"
    }
}

/// The size asked for, before it is clamped.
pub fn size(request: &Request) -> OrRefusal<usize> {
    let default = if request.route == Route::List { 20 } else { 10 };
    positive(&request.body, "pageSize", default)
}

/// How many matches come before the page asked for.
pub fn offset(request: &Request) -> OrRefusal<usize> {
    let Some(token) = string(&request.body, "pageToken")? else {
        return Ok(0);
    };
    let bytes = URL_SAFE_NO_PAD.decode(token).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let offset = text
        .strip_prefix("after:")
        .and_then(|digits| digits.parse::<u32>().ok());
    Ok(offset.ok_or("pageToken was not issued by this registry")? as usize)
}

pub fn token(offset: usize) -> String {
    URL_SAFE_NO_PAD.encode(format!("after:{offset}"))
}

/// A response body with the page of `matches` that the request asks for.
pub fn page<T>(request: &Request, matches: &[T], show: impl Fn(&T) -> Value) -> OrRefusal<Value> {
    let (offset, size) = (offset(request)?, size(request)?.min(MAX_SIZE));
    let page: Vec<Value> = matches.iter().skip(offset).take(size).map(show).collect();
    let mut body = json!({});
    set(&mut body, member(request.route), page);
    if matches.len().saturating_sub(offset) > size {
        set(&mut body, "pageToken", token(offset + size));
    }
    Ok(body)
}
