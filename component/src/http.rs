//! The WASI-HTTP glue: bytes in, bytes out.

use crate::Tool;
use crate::mcp::{self, Reply, Request};
use crate::toolbox::Toolbox;
use ivd_protocol::{MAX_MESSAGE_BYTES, REUSABLE_HEADER, TOO_LARGE};
use wasip2::http::types::{
    Fields, IncomingRequest, Method, OutgoingBody, OutgoingResponse, ResponseOutparam,
};
use wasip2::io::streams::{OutputStream, StreamError};

/// Answers one request.
pub fn handle(request: IncomingRequest, response: ResponseOutparam, own_tools: &'static [Tool]) {
    crate::log_panics();
    let reply = match request.method() {
        Method::Post => match read_body(&request) {
            Ok(body) => {
                let headers = request.headers().entries();
                mcp::answer(&Request { headers: &headers, body: &body }, Toolbox::new(own_tools))
            }
            Err(refusal) => refusal,
        },
        // A 405 here would send clients looking for an OAuth flow.
        _ if request.path_with_query().is_some_and(|path| path.starts_with("/.well-known/")) => {
            Reply::refusal(404, "Nothing is here: this endpoint is anonymous.")
        }
        _ => Reply::refusal(405, "Send MCP messages with POST."),
    };
    // The client has gone if this fails, and there is nobody left to tell.
    let _ = send(&reply, response);
}

fn read_body(request: &IncomingRequest) -> Result<Vec<u8>, Reply> {
    let broken = || Reply::refusal(400, "The body broke off. Send it again.");
    let body = request.consume().map_err(|()| broken())?;
    let stream = body.stream().map_err(|()| broken())?;
    let mut bytes = Vec::new();
    loop {
        match stream.blocking_read(64 * 1024) {
            // The ivd-mcp host refuses this before we see it. Other runtimes do not.
            Ok(chunk) if bytes.len() + chunk.len() > MAX_MESSAGE_BYTES => {
                return Err(Reply::refusal(413, TOO_LARGE));
            }
            Ok(chunk) if bytes.is_empty() => bytes = chunk,
            Ok(chunk) => bytes.extend(chunk),
            Err(StreamError::Closed) => return Ok(bytes),
            Err(StreamError::LastOperationFailed(_)) => return Err(broken()),
        }
    }
}

fn send(reply: &Reply, outparam: ResponseOutparam) -> Option<()> {
    let mut headers = Vec::new();
    if !reply.body.is_empty() {
        headers.push(("content-type".to_owned(), b"application/json".to_vec()));
    }
    // No tool is shown the id, the trace or `_meta`.
    if reply.status == 200 {
        headers.push((REUSABLE_HEADER.to_owned(), b"1".to_vec()));
    }
    if reply.status == 405 {
        headers.push(("allow".to_owned(), b"POST".to_vec()));
    }
    let response = OutgoingResponse::new(Fields::from_list(&headers).ok()?);
    if reply.status != 200 {
        response.set_status_code(reply.status).ok()?;
    }
    let body = response.body().ok()?;
    // The runtime drains the body only once it has the response.
    ResponseOutparam::set(outparam, Ok(response));
    write_all(&body.write().ok()?, &reply.body).ok()?;
    OutgoingBody::finish(body, None).ok()
}

/// Writes as much at a time as the stream takes, where a blocking write would take 4,096 bytes.
fn write_all(stream: &OutputStream, mut bytes: &[u8]) -> Result<(), StreamError> {
    while !bytes.is_empty() {
        let room = usize::try_from(stream.check_write()?).unwrap_or(usize::MAX);
        if room == 0 {
            stream.subscribe().block();
            continue;
        }
        let (now, later) = bytes.split_at(room.min(bytes.len()));
        stream.write(now)?;
        bytes = later;
    }
    Ok(())
}
