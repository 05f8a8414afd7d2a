//! What a guest says, by `endpoint.log` or on its standard streams, on its way to the log.

use super::{Digest, Reads};
use bytes::Bytes;
use ivd_wit::host::endpoint::Level;
use parking_lot::Mutex;
use std::sync::Arc;
use wasmtime_wasi_io::poll::Pollable;
use wasmtime_wasi_io::streams::{OutputStream, StreamResult};

/// What even an empty line costs of the log's limit.
const LINE_BYTES: usize = 100;

const MAX_WRITE_BYTES: usize = 64 * 1024;

/// One instance's share of the log.
pub struct Output {
    component: Digest,
    plugin: Option<String>,
    reads: Option<Arc<Reads>>,
    bytes_left: Option<usize>,
    /// The line that each [`Stream`] has begun.
    unfinished: [Vec<u8>; 2],
    /// Its errors and standard error, which may tell why it crashed.
    complaints: Vec<String>,
}

#[derive(Clone, Copy)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// A guest's handle of a standard stream. It never blocks or fails.
pub struct Writer(pub Arc<Mutex<Output>>, pub Stream);

impl Output {
    pub fn new(
        component: Digest,
        plugin: Option<&str>,
        reads: Option<&Arc<Reads>>,
        max_bytes: usize,
    ) -> Self {
        let (plugin, reads) = (plugin.map(str::to_owned), reads.cloned());
        let (bytes_left, unfinished) = (Some(max_bytes), Default::default());
        Self { component, plugin, reads, bytes_left, unfinished, complaints: Vec::new() }
    }

    pub fn log(&mut self, level: Level, text: &str) {
        // A kept reply would leave the line out the next time.
        self.reads.iter().for_each(|reads| reads.vary());
        let Some(left) = self.bytes_left else { return };
        let (component, plugin) = (tracing::field::display(self.component), self.plugin.as_deref());
        self.bytes_left = left.checked_sub(text.len() + LINE_BYTES);
        if self.bytes_left.is_some() && matches!(level, Level::Warn | Level::Error) {
            self.complaints.push(text.to_owned());
        }
        // As a field the text is quoted, so that a guest cannot forge a line.
        match level {
            _ if self.bytes_left.is_none() => {
                tracing::warn!(
                    component,
                    plugin,
                    "the component went over the limit `limits.log`; the rest is dropped"
                );
            }
            Level::Debug => tracing::debug!(component, plugin, text, "the component says"),
            Level::Info => tracing::info!(component, plugin, text, "the component says"),
            Level::Warn => tracing::warn!(component, plugin, text, "the component says"),
            Level::Error => tracing::error!(component, plugin, text, "the component says"),
        }
    }

    pub fn take_complaints(&mut self) -> Vec<String> {
        self.end_line(Stream::Stderr);
        std::mem::take(&mut self.complaints)
    }

    fn write(&mut self, stream: Stream, bytes: &[u8]) {
        for part in bytes.split_inclusive(|byte| *byte == b'\n') {
            let Some(left) = self.bytes_left else { return };
            let line = &mut self.unfinished[stream as usize];
            line.extend_from_slice(part);
            if part.ends_with(b"\n") || line.len() > left {
                self.end_line(stream);
            }
        }
    }

    fn end_line(&mut self, stream: Stream) {
        let line = std::mem::take(&mut self.unfinished[stream as usize]);
        let level = match stream {
            Stream::Stdout => Level::Info,
            Stream::Stderr => Level::Warn,
        };
        if !line.is_empty() {
            self.log(level, String::from_utf8_lossy(&line).trim_end());
        }
    }
}

/// A guest that crashes may not get to end its last words.
impl Drop for Output {
    fn drop(&mut self) {
        self.end_line(Stream::Stdout);
        self.end_line(Stream::Stderr);
    }
}

impl OutputStream for Writer {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.0.lock().write(self.1, &bytes);
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(MAX_WRITE_BYTES)
    }
}

#[wasmtime_wasi_io::async_trait]
impl Pollable for Writer {
    async fn ready(&mut self) {}
}
