//! What the admin listener answers. `docs/operations.md` has the table.

use super::{metrics, readiness};
use crate::gate::bears;
use crate::swap::Artifact;
use crate::{Host, SwapOptions};
use bytes::Bytes;
use http::header::{ALLOW, CONTENT_TYPE, HeaderValue, WWW_AUTHENTICATE};
use http::request::Parts;
use http::{Request, Response, StatusCode};
use http_body::Body;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::Incoming;
use serde::Serialize;
use serde_json::json;
use std::time::Duration;
use tokio::time::timeout;

pub const STATUS: &str = "/component";
pub const SWAP: &str = "/component/swap";
pub const CHECK: &str = "/component/check";
pub const ROLLBACK: &str = "/component/rollback";
pub const PLUGINS: &str = "/plugin";
pub const ADD_PLUGIN: &str = "/plugin/add";
pub const CHECK_PLUGIN: &str = "/plugin/check";
pub const REMOVE_PLUGIN: &str = "/plugin/remove";
pub const ROLLBACK_PLUGIN: &str = "/plugin/rollback";

/// Holds a component's `.minisig` file, in base64.
pub const SIGNATURE_HEADER: &str = "x-ivd-signature";

const MAX_PARAMETER_BYTES: usize = 1024;
const UPLOAD_TIME: Duration = Duration::from_secs(120);

type Reply = Response<Bytes>;

struct Failure(StatusCode, String);

pub async fn answer(host: Host, request: Request<Incoming>) -> Reply {
    let (head, body) = request.into_parts();
    let path = head.uri.path();
    // Probes cannot always send a header, and learn nothing that a connection would not tell.
    if !matches!(path, "/healthz" | "/readyz") && !has_token(&host, &head) {
        let why = "Send `admin.token` in the header `Authorization: Bearer TOKEN`.";
        let mut reply = failure(StatusCode::UNAUTHORIZED, why);
        reply.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        return reply;
    }
    let methods = match path {
        "/healthz" | "/readyz" | "/metrics" | STATUS | PLUGINS => "GET, HEAD",
        SWAP | CHECK | ROLLBACK | "/reload" => "POST",
        ADD_PLUGIN | CHECK_PLUGIN | REMOVE_PLUGIN | ROLLBACK_PLUGIN => "POST",
        _ => return failure(StatusCode::NOT_FOUND, "The admin listener has no such route."),
    };
    if !methods.split(", ").any(|method| head.method == method) {
        let mut reply = failure(StatusCode::METHOD_NOT_ALLOWED, &format!("Use {methods}."));
        reply.headers_mut().insert(ALLOW, HeaderValue::from_static(methods));
        return reply;
    }
    route(&host, &head, body).await.unwrap_or_else(|Failure(status, why)| failure(status, &why))
}

async fn route(host: &Host, head: &Parts, body: Incoming) -> Result<Reply, Failure> {
    Ok(match head.uri.path() {
        "/healthz" => reply(StatusCode::OK, "text/plain", "ok\n"),
        "/readyz" => match readiness::check(host).await {
            (true, words) => reply(StatusCode::OK, "text/plain", words),
            (false, words) => reply(StatusCode::SERVICE_UNAVAILABLE, "text/plain", words),
        },
        "/metrics" => reply(StatusCode::OK, metrics::CONTENT_TYPE, metrics::render(host)?),
        STATUS => success(&host.status())?,
        SWAP => {
            let options = options(head)?;
            success(&host.swap_with(upload(host, body).await?, options).await?)?
        }
        CHECK => {
            let options = options(head)?;
            success(&host.check(upload(host, body).await?, options).await?)?
        }
        ROLLBACK => success(&host.roll_back(options(head)?).await?)?,
        PLUGINS => success(&host.plugins())?,
        path @ (ADD_PLUGIN | CHECK_PLUGIN | REMOVE_PLUGIN | ROLLBACK_PLUGIN) => {
            let (name, options) = plugin_options(head)?;
            success(&match path {
                ADD_PLUGIN => host.add_plugin_with(&name, upload(host, body).await?, options).await,
                CHECK_PLUGIN => host.check_plugin(name, upload(host, body).await?, options).await,
                REMOVE_PLUGIN => host.remove_plugin_with(name, options).await,
                _ => host.roll_back_plugin(name, options).await,
            }?)?
        }
        _ => {
            host.reload().await?;
            success(&host.status())?
        }
    })
}

fn has_token(host: &Host, head: &Parts) -> bool {
    let state = host.state();
    state.config.admin.as_ref().is_some_and(|it| bears(&head.headers, it.token.expose().trim()))
}

fn options(head: &Parts) -> Result<SwapOptions, Failure> {
    let (endpoint, options) = parameters(head, "endpoint")?;
    Ok(endpoint.into_iter().fold(options, SwapOptions::endpoint))
}

fn plugin_options(head: &Parts) -> Result<(String, SwapOptions), Failure> {
    let (name, options) = parameters(head, "name")?;
    let missing = || Failure(StatusCode::BAD_REQUEST, "Name the plugin with `?name=`.".to_owned());
    Ok((name.ok_or_else(missing)?, options))
}

/// Gives the value of `target` too. A misspelt one must not turn a swap on one path into a swap on
/// all.
fn parameters(head: &Parts, target: &str) -> Result<(Option<String>, SwapOptions), Failure> {
    let (mut chosen, mut options) = (None, SwapOptions::default().origin("admin listener"));
    let text = head.uri.query().unwrap_or_default();
    for (key, value) in url::form_urlencoded::parse(text.as_bytes()) {
        let value = &value[..value.floor_char_boundary(MAX_PARAMETER_BYTES)];
        let value = value.replace(char::is_control, " ");
        match &*key {
            "origin" => options = options.origin(value),
            "by" => options = options.by(value),
            key if key == target => chosen = Some(value),
            _ => {
                let why = format!("The only parameters are `{target}`, `origin` and `by`.");
                return Err(Failure(StatusCode::BAD_REQUEST, why));
            }
        }
    }
    if let Some(signature) = head.headers.get(SIGNATURE_HEADER) {
        options = options.signature(Artifact::decode_signature(signature.as_bytes())?);
    }
    Ok((chosen, options))
}

async fn upload(host: &Host, body: Incoming) -> Result<Vec<u8>, Failure> {
    let max_bytes = host.state().config.limits.component_size.as_u64();
    let too_large = || {
        let why = format!("The component is over `limits.component_size`, {max_bytes} bytes.");
        Failure(StatusCode::PAYLOAD_TOO_LARGE, why)
    };
    if body.size_hint().lower() > max_bytes {
        return Err(too_large());
    }
    let too_slow = |_| {
        let why = format!("The upload took over {} s.", UPLOAD_TIME.as_secs());
        Failure(StatusCode::REQUEST_TIMEOUT, why)
    };
    let wasm = timeout(UPLOAD_TIME, Limited::new(body, max_bytes as usize).collect());
    match wasm.await.map_err(too_slow)? {
        Ok(wasm) => Ok(wasm.to_bytes().into()),
        Err(error) if error.is::<LengthLimitError>() => Err(too_large()),
        Err(_) => Err(Failure(StatusCode::BAD_REQUEST, "The body broke off.".to_owned())),
    }
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self(StatusCode::UNPROCESSABLE_ENTITY, format!("{error:#}"))
    }
}

fn success(value: &impl Serialize) -> anyhow::Result<Reply> {
    Ok(reply(StatusCode::OK, "application/json", serde_json::to_string(value)? + "\n"))
}

fn failure(status: StatusCode, why: &str) -> Reply {
    reply(status, "application/json", format!("{}\n", json!({"error": why})))
}

fn reply(status: StatusCode, content_type: &'static str, body: impl Into<Bytes>) -> Reply {
    let mut reply = Response::new(body.into());
    *reply.status_mut() = status;
    reply.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    reply
}
