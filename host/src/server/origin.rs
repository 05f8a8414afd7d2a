//! Keeps web pages out, also those that rebind their DNS name to this machine, and tells
//! browsers which pages may read a reply (CORS).

use crate::config::http::{Http, is_loopback};
use crate::gate::Refusal;
use bytes::Bytes;
use http::header::{self, HeaderMap, HeaderValue};
use http::request::Parts;
use http::uri::{Authority, Uri};
use http::{Method, Response, StatusCode};

/// Gives the `Origin` of a request from a web page. A refusal names the key that would let it in.
pub fn check(
    request: &Parts,
    config: &Http,
    listens_on_loopback: bool,
) -> Result<Option<HeaderValue>, Refusal> {
    let forbid = |why| Err(Refusal::new(StatusCode::FORBIDDEN, why));
    let origins = request.headers.get_all(header::ORIGIN);
    if !origins.iter().all(|origin| is_allowed_origin(origin, config)) {
        return forbid("This Origin is not allowed. The operator can add it to `allowed_origins`.");
    }
    if listens_on_loopback && !has_allowed_host(request, config) {
        return forbid("This Host is not allowed. The operator can add it to `allowed_hosts`.");
    }
    Ok(origins.iter().next().cloned())
}

fn is_allowed_origin(origin: &HeaderValue, config: &Http) -> bool {
    let origin = origin.to_str().unwrap_or_default();
    config.allowed_origins.iter().any(|allowed| allowed.eq_ignore_ascii_case(origin))
        || origin.parse::<Uri>().is_ok_and(|uri| uri.host().is_some_and(is_loopback))
}

/// A browser always names a host, so a request that names none is not from one.
fn has_allowed_host(request: &Parts, config: &Http) -> bool {
    let is_allowed = |host: &Authority| {
        let is_it = |it: &String| it.eq_ignore_ascii_case(host.host()) || *host == *it.as_str();
        is_loopback(host.host()) || config.allowed_hosts.iter().any(is_it)
    };
    match request.uri.authority() {
        Some(host) => is_allowed(host),
        None => request.headers.get(header::HOST).is_none_or(|host| {
            Authority::try_from(host.as_bytes()).is_ok_and(|host| is_allowed(&host))
        }),
    }
}

/// The answer to a browser that asks before it calls, if this is one. It carries no token.
pub fn preflight(request: &Parts) -> Option<Response<Bytes>> {
    let asked = &request.headers;
    if request.method != Method::OPTIONS
        || !asked.contains_key(header::ORIGIN)
        || !asked.contains_key(header::ACCESS_CONTROL_REQUEST_METHOD)
    {
        return None;
    }
    let mut response = Response::default();
    *response.status_mut() = StatusCode::NO_CONTENT;
    let headers = response.headers_mut();
    // Clients try GET and DELETE too, and must be able to read their 405.
    let methods = HeaderValue::from_static("POST, GET, DELETE");
    headers.insert(header::ACCESS_CONTROL_ALLOW_METHODS, methods);
    headers.insert(header::ACCESS_CONTROL_MAX_AGE, 600.into());
    // No fixed list would do: MCP makes header names of a tool's parameters.
    let names = asked.get(header::ACCESS_CONTROL_REQUEST_HEADERS).cloned();
    headers.extend(names.map(|names| (header::ACCESS_CONTROL_ALLOW_HEADERS, names)));
    Some(response)
}

/// Lets a page read the reply. Credentials that the browser adds by itself are never allowed.
pub fn share_with(origin: HeaderValue, headers: &mut HeaderMap) {
    let exposed = "mcp-protocol-version, retry-after, www-authenticate, x-ivd-component";
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static(exposed));
    headers.append(header::VARY, HeaderValue::from_static("origin"));
}
