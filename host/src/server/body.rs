//! Reads a request's body, within limits of size, time and memory.

use crate::gate::Refusal;
use bytes::Bytes;
use http::StatusCode;
use http_body::Body;
use http_body_util::BodyExt;
use ivd_protocol::{MAX_MESSAGE_BYTES, TOO_LARGE};
use std::pin::Pin;
use std::time::Duration;
use tokio::sync::{Semaphore, SemaphorePermit};

/// Nearly every message is far smaller than this.
const SMALL_BYTES: usize = 64 * 1024;

/// A large body comes with a permit of `large`, to be held for as long as the body is.
pub async fn read<'a>(
    mut body: Pin<&mut impl Body<Data = Bytes>>,
    time: Duration,
    large: &'a Semaphore,
) -> Result<(Bytes, Option<SemaphorePermit<'a>>), Refusal> {
    let too_large = || Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, TOO_LARGE);
    let bad = |why| Refusal::new(StatusCode::BAD_REQUEST, why);
    if body.size_hint().lower() > MAX_MESSAGE_BYTES as u64 {
        return Err(too_large());
    }
    let whole = async {
        let (mut joined, mut permit) = (Vec::new(), None);
        while let Some(frame) = body.frame().await {
            let frame = frame.map_err(|_| bad("The body broke off. Send it again."))?;
            let Ok(piece) = frame.into_data() else { continue };
            let length = joined.len() + piece.len();
            if length > MAX_MESSAGE_BYTES {
                return Err(too_large());
            }
            if length > SMALL_BYTES && permit.is_none() {
                let why = "The server holds too many large messages. Try again in a second.";
                permit = Some(large.try_acquire().map_err(|_| Refusal::busy(why))?);
            }
            if joined.is_empty() && body.is_end_stream() {
                return Ok((piece, permit));
            }
            joined.extend_from_slice(&piece);
        }
        Ok((joined.into(), permit))
    };
    match tokio::time::timeout(time, whole).await {
        Ok(Ok((bytes, _))) if bytes.is_empty() => {
            Err(bad("The body is empty. Send one JSON-RPC message."))
        }
        Ok(outcome) => outcome,
        Err(_) => Err(Refusal::new(
            StatusCode::REQUEST_TIMEOUT,
            "The body took longer than `limits.client_time` to arrive. Send it again.",
        )),
    }
}

/// Whether it says, before it is read, that it is small.
pub fn is_small(body: &impl Body) -> bool {
    body.size_hint().upper().is_some_and(|bytes| bytes <= SMALL_BYTES as u64)
}

/// Reads past a body that nobody wants, and says whether it ended in time. A client that is
/// refused, and comes back with a token, then needs no new connection.
pub async fn skip(mut body: Pin<&mut impl Body>, time: Duration) -> bool {
    let to_the_end = async { while body.frame().await.is_some_and(|frame| frame.is_ok()) {} };
    tokio::time::timeout(time, to_the_end).await.is_ok()
}
