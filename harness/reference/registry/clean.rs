//! The registry with no fault: credentials, routing and error envelopes.

use super::message::{Request, Response, Route};
use super::state::Registry;
use super::{explore, list, retrieve, search};

pub async fn answer(registry: &Registry, request: &Request) -> Response {
    if registry.token.is_some() && registry.token != request.bearer {
        return Response::error(401, "send the token as Authorization: Bearer");
    }
    let answer = match (request.route, &request.malformed) {
        (Route::Unknown, _) => return Response::error(404, "there is no such endpoint"),
        (Route::WrongMethod, _) => {
            return Response::error(405, "use POST /search, POST /explore or GET /agents");
        }
        (Route::Retrieve, _) => return retrieve::answer(registry.edition, request),
        (_, Some(why)) => Err(why.clone()),
        _ if !request.body.is_object() => Err("the body must be a JSON object".into()),
        (Route::Search, _) => search::answer(registry, request).await.map(Response::ok),
        (Route::Explore, _) => explore::answer(&registry.policy, request).map(Response::ok),
        (Route::List, _) => list::answer(request).map(|body| Response {
            headers: vec![("cache-control", "max-age=60")],
            ..Response::ok(body)
        }),
    };
    answer.unwrap_or_else(|why| Response::error(400, &why))
}
