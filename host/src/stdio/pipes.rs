//! The two streams. Each has a thread, since neither can be polled on every system.

use anyhow::{Context, Result};
use bytes::Bytes;
use ivd_protocol::{MAX_MESSAGE_BYTES, without_byte_order_mark};
use std::io::{self, BufRead, BufWriter, ErrorKind, Read, Write};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

/// Replies that wait for a client who writes a batch before it reads. Past this we stop reading.
const MAX_UNREAD_REPLIES: usize = 1024;

pub enum Line {
    Message(Bytes),
    /// Its rest is passed over, and never kept.
    TooLong,
}

/// The lines of standard input that are not blank.
pub fn read_lines() -> mpsc::Receiver<Result<Line>> {
    let (sender, receiver) = mpsc::channel(1);
    std::thread::spawn(move || {
        let send = |line| sender.blocking_send(Ok(line)).is_ok();
        if let Err(error) = split_lines(io::stdin().lock(), send) {
            let _ = sender.blocking_send(Err(error).context("cannot read standard input"));
        }
    });
    receiver
}

/// Goes on until the input ends, or `take` returns false.
fn split_lines(mut input: impl BufRead, mut take: impl FnMut(Line) -> bool) -> io::Result<()> {
    loop {
        let mut line = Vec::new();
        let most = MAX_MESSAGE_BYTES + b"\r\n".len();
        if input.by_ref().take(most as u64).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        let is_cut = line.pop_if(|byte| *byte == b'\n').is_none() && line.len() == most;
        line.pop_if(|byte| *byte == b'\r');
        let is_blank = without_byte_order_mark(&line).trim_ascii().is_empty();
        let is_wanted = match line.len() > MAX_MESSAGE_BYTES {
            true => take(Line::TooLong),
            false => is_blank || take(Line::Message(line.into())),
        };
        if !is_wanted {
            return Ok(());
        }
        if is_cut {
            input.skip_until(b'\n')?;
        }
    }
}

/// Standard output, which holds protocol lines only.
pub struct Output {
    lines: mpsc::Sender<Bytes>,
    writer: JoinHandle<io::Result<()>>,
}

impl Output {
    pub fn start() -> Self {
        let (lines, mut receiver) = mpsc::channel::<Bytes>(MAX_UNREAD_REPLIES);
        let writer = tokio::task::spawn_blocking(move || {
            let mut output = BufWriter::new(io::stdout().lock());
            while let Some(json) = receiver.blocking_recv() {
                // A component may indent its JSON. No string in it can hold these bytes.
                for part in json.split(|byte| matches!(byte, b'\n' | b'\r')) {
                    output.write_all(part)?;
                }
                output.write_all(b"\n")?;
                output.flush()?;
            }
            Ok(())
        });
        Self { lines, writer }
    }

    /// Sends one message, unless it is empty. A failure shows in [`Self::finish`].
    pub async fn send(&self, json: Bytes) {
        if !json.is_empty() {
            let _ = self.lines.send(json).await;
        }
    }

    pub async fn send_all(&self, messages: Vec<Bytes>) {
        for json in messages {
            self.send(json).await;
        }
    }

    pub fn is_closed(&self) -> bool {
        self.lines.is_closed()
    }

    /// Waits until all is written. A client that has left is no error.
    pub async fn finish(self) -> Result<()> {
        drop(self.lines);
        match self.writer.await? {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            outcome => outcome.context("cannot write to standard output"),
        }
    }
}
