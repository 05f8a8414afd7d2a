//! Takes a request through the checks to its endpoint.

use super::route::{self, Route};
use super::{body, origin};
use crate::gate::{Peer, Refusal};
use crate::host::State;
use crate::sandbox::Message;
use crate::{Host, own_thread};
use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::header::{ALLOW, AUTHORIZATION, CONNECTION, CONTENT_TYPE, HeaderValue};
use http::request::Parts;
use http::{Method, Request, Response, StatusCode, Version};
use http_body::Body;
use http_body_util::{BodyExt, Full};
use std::convert::Infallible;
use std::net::SocketAddr;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll};

type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// A [`Host`]'s endpoints, as a `tower::Service`. It follows swaps and reloads, and never fails.
///
/// A [`SocketAddr`] among a request's extensions is taken as the address of its connection.
/// Without one, no proxy is trusted, and anonymous callers share one rate limit.
#[derive(Clone)]
pub struct Service {
    host: Host,
    listens_on_loopback: bool,
}

impl Host {
    /// The endpoints, as a `tower::Service`.
    pub fn service(&self) -> Service {
        Service { host: self.clone(), listens_on_loopback: true }
    }
}

impl Service {
    /// Says whether its listener is on loopback, as is assumed. There it refuses a `Host` that
    /// is neither loopback nor in `allowed_hosts`.
    pub fn on_loopback(self, listens_on_loopback: bool) -> Self {
        Self { listens_on_loopback, ..self }
    }

    /// Whether a request for this URL path is ours, for a proxy that forwards the rest. Ours are
    /// the endpoints, their OAuth metadata and their consoles.
    pub fn serves(&self, path: &str) -> bool {
        route::find(&self.host.state(), path).is_some()
    }

    /// Answers one request, for a caller that has no use for tower.
    pub async fn answer<B>(&self, request: Request<B>) -> Response<Bytes>
    where
        B: Body<Data = Bytes, Error: Into<BoxError>>,
    {
        let peer = request.extensions().get::<SocketAddr>().map_or(Peer::Unknown, |&it| it.into());
        self.answer_peer(request, peer).await
    }

    pub(crate) async fn answer_peer(
        &self,
        request: Request<impl Body<Data = Bytes>>,
        peer: Peer,
    ) -> Response<Bytes> {
        let (head, body) = request.into_parts();
        let is_small = body::is_small(&body);
        let (mut body, version, state) = (pin!(body), head.version, self.host.state());
        let (page, outcome) =
            match origin::check(&head, &state.config.http, self.listens_on_loopback) {
                Ok(page) => (page, dispatch(&state, head, body.as_mut(), peer).await),
                Err(refusal) => (None, Err(refusal)),
            };
        let mut response = match outcome {
            Ok(response) => response,
            Err(refusal) => {
                let can_go_on = is_small
                    && refusal.status != StatusCode::REQUEST_TIMEOUT
                    && body::skip(body, state.config.limits.client_time).await;
                let mut response = Response::from(refusal);
                if !can_go_on && version <= Version::HTTP_11 {
                    response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
                }
                response
            }
        };
        if let Some(page) = page {
            origin::share_with(page, response.headers_mut());
        }
        response
    }
}

async fn dispatch(
    state: &State,
    mut head: Parts,
    body: Pin<&mut impl Body<Data = Bytes>>,
    peer: Peer,
) -> Result<Response<Bytes>, Refusal> {
    let route = route::find(state, head.uri.path());
    // Also where nothing is, so that a page can read the 404 that tells it not to begin OAuth.
    if let Some(response) = origin::preflight(&head) {
        return Ok(response);
    }
    let unknown =
        || Refusal::new(StatusCode::NOT_FOUND, "No endpoint has this path. Check the URL.");
    match route.ok_or_else(unknown)? {
        Route::Mcp(endpoint, scheme) => {
            let caller = endpoint.gate.admit(&head.headers, peer, scheme).await?;
            if head.method != Method::POST {
                return Err(wrong_method("POST", "Send MCP messages with POST."));
            }
            let time = state.config.limits.client_time;
            let (body, large_permit) = body::read(body, time, &endpoint.gate.large_bodies).await?;
            head.headers.remove(AUTHORIZATION);
            let (endpoint, caller) = (endpoint.for_caller(&caller), caller.name);
            let message = Message { body, headers: head.headers, is_stdio: false };
            if large_permit.is_none() {
                return Ok(endpoint.answer(&message, &caller).await);
            }
            // Megabytes are parsed and copied with no pause, which would hold up a worker's others.
            let endpoint = Arc::clone(endpoint);
            let answer = own_thread::run(async move { endpoint.answer(&message, &caller).await });
            answer.await.ok_or_else(|| Refusal::busy("The server broke off its answer. Try again."))
        }
        Route::Metadata(document) => {
            only_reads(&head)?;
            let mut response = Response::new(document.clone());
            let json = HeaderValue::from_static("application/json");
            response.headers_mut().insert(CONTENT_TYPE, json);
            Ok(response)
        }
        Route::Console(page) => only_reads(&head).map(|()| page.into()),
    }
}

fn only_reads(head: &Parts) -> Result<(), Refusal> {
    match head.method {
        Method::GET | Method::HEAD => Ok(()),
        _ => Err(wrong_method("GET, HEAD", "Ask for this with GET.")),
    }
}

fn wrong_method(allowed: &'static str, why: &'static str) -> Refusal {
    Refusal::new(StatusCode::METHOD_NOT_ALLOWED, why).with(ALLOW, HeaderValue::from_static(allowed))
}

impl<B> tower_service::Service<Request<B>> for Service
where
    B: Body<Data = Bytes> + Send + 'static,
    B::Error: Into<BoxError>,
{
    type Response = Response<Full<Bytes>>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Self::Response, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let service = self.clone();
        let request = request.map(|body| body.map_err(std::io::Error::other).boxed_unsync());
        Box::pin(async move { Ok(service.answer(request).await.map(Full::new)) })
    }
}
