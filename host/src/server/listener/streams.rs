//! Notes what the streams of an HTTP/2 connection wait for, so that a slow or idle client can be
//! dropped. Pings and other frames count for nothing.

use bytes::Bytes;
use parking_lot::Mutex;
use std::sync::Arc;
use std::time::Duration;
use tokio::time::{Instant, sleep_until};

pub struct Streams {
    connected: Instant,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    open: usize,
    /// When each reply that has not left yet was ready, oldest first.
    sending: Vec<Instant>,
    last_closed: Option<Instant>,
}

/// One stream, from its request's head until its reply has left.
pub struct Open {
    streams: Arc<Streams>,
    reply: Option<(Bytes, Instant)>,
}

impl Streams {
    pub fn new() -> Self {
        Self { connected: Instant::now(), state: Mutex::default() }
    }

    pub fn open(self: &Arc<Self>) -> Open {
        self.state.lock().open += 1;
        Open { streams: Arc::clone(self), reply: None }
    }

    /// Ends once a reply has waited this long for the client to take it.
    pub async fn stalled(&self, time: Duration) {
        self.until(time, |state| Some(*state.sending.first()? + time)).await;
    }

    /// Ends once no stream has been open for `between`, or none came within `before_first`.
    pub async fn idle(&self, before_first: Duration, between: Duration) {
        self.until(between, |state| {
            let deadline =
                state.last_closed.map_or(self.connected + before_first, |it| it + between);
            (state.open == 0).then_some(deadline)
        })
        .await;
    }

    /// No deadline that is set after a look may lie within `pause` of that look.
    async fn until(&self, pause: Duration, deadline: impl Fn(&State) -> Option<Instant>) {
        loop {
            let now = Instant::now();
            let deadline = deadline(&self.state.lock()).unwrap_or(now + pause);
            if deadline <= now {
                return;
            }
            sleep_until(deadline.min(now + pause)).await;
        }
    }
}

impl Open {
    /// hyper takes a body whole, whatever the client's window. So the stream counts as open for as
    /// long as these bytes are held.
    pub fn sending(mut self, body: Bytes) -> Bytes {
        let now = Instant::now();
        self.streams.state.lock().sending.push(now);
        self.reply = Some((body, now));
        Bytes::from_owner(self)
    }
}

impl AsRef<[u8]> for Open {
    fn as_ref(&self) -> &[u8] {
        self.reply.as_ref().map(|(body, _)| &body[..]).unwrap_or_default()
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        let mut state = self.streams.state.lock();
        state.open -= 1;
        state.last_closed = Some(Instant::now());
        let since = self.reply.as_ref().map(|(_, since)| since);
        if let Some(at) = state.sending.iter().position(|it| Some(it) == since) {
            state.sending.remove(at);
        }
    }
}
