//! A request's body, on its way from Envoy's worker to the host.

use bytes::Bytes;
use http_body::{Frame, SizeHint};
use std::convert::Infallible;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use tokio::sync::{Semaphore, SemaphorePermit, mpsc};

/// The bytes of all bodies that the host has not read yet. A worker cannot wait for it to.
static UNREAD: Semaphore = Semaphore::const_new(256 << 20);

/// What a piece costs in the queue beside its bytes, so that tiny ones count too.
const PIECE_BYTES: usize = 64;

type Piece = (Bytes, SemaphorePermit<'static>);

/// The body ends when this is dropped.
pub struct Sender(mpsc::UnboundedSender<Piece>);

pub struct Body {
    pieces: mpsc::UnboundedReceiver<Piece>,
    declared: Option<u64>,
}

pub fn channel(declared: Option<u64>) -> (Sender, Body) {
    let (sender, pieces) = mpsc::unbounded_channel();
    (Sender(sender), Body { pieces, declared })
}

impl Sender {
    /// False where there is no room for the piece.
    #[must_use]
    pub fn send(&self, piece: Vec<u8>) -> bool {
        let cost = u32::try_from(piece.len() + PIECE_BYTES).unwrap_or(u32::MAX);
        let Ok(permit) = UNREAD.try_acquire_many(cost) else { return false };
        // A host that has refused the body wants no more of it.
        let _ = self.0.send((piece.into(), permit));
        true
    }
}

impl http_body::Body for Body {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        let piece = ready!(self.pieces.poll_recv(context)).map(|(piece, _permit)| piece);
        let length = piece.as_ref().map_or(0, Bytes::len) as u64;
        self.declared = self.declared.map(|left| left.saturating_sub(length));
        Poll::Ready(piece.map(|piece| Ok(Frame::data(piece))))
    }

    fn is_end_stream(&self) -> bool {
        self.pieces.is_closed() && self.pieces.is_empty()
    }

    fn size_hint(&self) -> SizeHint {
        self.declared.map(SizeHint::with_exact).unwrap_or_default()
    }
}
