//! Notes what a connection waits for, so that a slow or idle client can be dropped.
//!
//! hyper has one timeout for both an idle connection and a slow head, and none for a reply.
//! Here a request only notes the time, and one timer for each connection looks at it now and then.

use super::socket::Stream;
use bytes::Bytes;
use parking_lot::Mutex;
use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::Instant;

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// For a request's head.
    Receiving,
    /// For us.
    Answering,
    /// For the client to take a reply.
    Sending,
    /// For the first byte of a further request.
    Idle,
}

/// A phase, and when it began.
pub struct Pace(Mutex<(Phase, Instant)>);

impl Pace {
    pub fn new() -> Self {
        Self(Mutex::new((Phase::Receiving, Instant::now())))
    }

    pub fn phase(&self) -> Phase {
        self.0.lock().0
    }

    pub fn enter(&self, phase: Phase) {
        *self.0.lock() = (phase, Instant::now());
    }

    fn advance(&self, from: Phase, to: Phase) {
        let mut now = self.0.lock();
        if now.0 == from {
            *now = (to, Instant::now());
        }
    }

    /// Ends once the client has kept us waiting for too long.
    pub async fn overdue(&self, client_time: Duration, idle_time: Duration) {
        loop {
            let ((phase, since), now) = (*self.0.lock(), Instant::now());
            // No phase that begins from now on can be overdue before this.
            let next_look = now + client_time.min(idle_time);
            let deadline = match phase {
                Phase::Receiving | Phase::Sending => since + client_time,
                Phase::Idle => since + idle_time,
                Phase::Answering => next_look,
            };
            if deadline <= now {
                return;
            }
            tokio::time::sleep_until(deadline.min(next_look)).await;
        }
    }
}

/// A stream that tells a [`Pace`] when a request begins and when a reply has left.
pub struct Paced<'a> {
    pub stream: &'a mut Stream,
    /// What has been read of the stream already.
    pub first: Bytes,
    pub pace: &'a Pace,
}

impl AsyncRead for Paced<'_> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if !self.first.is_empty() {
            let length = self.first.len().min(buffer.remaining());
            buffer.put_slice(&self.first.split_to(length));
            return Poll::Ready(Ok(()));
        }
        let outcome = ready!(Pin::new(&mut *self.stream).poll_read(context, buffer));
        self.pace.advance(Phase::Idle, Phase::Receiving);
        Poll::Ready(outcome)
    }
}

impl AsyncWrite for Paced<'_> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut *self.stream).poll_write(context, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        pieces: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut *self.stream).poll_write_vectored(context, pieces)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    /// hyper flushes only once it has written all that it holds.
    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let outcome = ready!(Pin::new(&mut *self.stream).poll_flush(context));
        self.pace.advance(Phase::Sending, Phase::Idle);
        Poll::Ready(outcome)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.stream).poll_shutdown(context)
    }
}
