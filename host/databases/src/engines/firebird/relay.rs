//! Gives the driver the timeouts that it lacks.
//!
//! The driver keeps its socket private, so a silent server would hold its thread for ever. It
//! connects to this relay on loopback instead, which hangs up on both sides at a deadline.

use super::settings::Settings;
use std::io;
use std::net::Ipv4Addr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader, copy, copy_buf};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until, timeout};

/// What a server may first say, as the protocol numbers it.
const ACCEPT_BEFORE_VERSION_3: u32 = 3;
const REJECT: u32 = 4;
const RESPONSE: u32 = 9;
const ACCEPT_IN_CLEAR: u32 = 94;
const ACCEPT_TO_ENCRYPT: u32 = 98;

/// Under older protocols, the driver would send the password itself.
const FIRST_PROTOCOL_WITH_SRP: u32 = 13;

const BUFFER_BYTES: usize = 64 * 1024;

/// Why the relay hung up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cut {
    TimedOut,
    NotFirebird,
    TooOld,
    Unencrypted,
}

/// It hangs up when it is dropped.
pub struct Relay {
    /// On 127.0.0.1. It takes one connection.
    pub port: u16,
    deadline: watch::Sender<Option<Instant>>,
    cut: Arc<OnceLock<Cut>>,
}

impl Relay {
    /// Connects to the server. What is left of `patience` is the first deadline.
    pub fn open(runtime: &Handle, settings: &Settings, patience: Duration) -> io::Result<Self> {
        let (deadline, deadlines) = watch::channel(Some(Instant::now() + patience));
        let (mut server, listener) = runtime.block_on(async {
            let connect = TcpStream::connect((settings.host.as_str(), settings.port));
            let server = timeout(patience, connect).await??;
            io::Result::Ok((server, TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?))
        })?;
        let relay = Self { port: listener.local_addr()?.port(), deadline, cut: Arc::default() };
        let (cut, needs_encryption) = (Arc::clone(&relay.cut), settings.needs_encryption);
        runtime.spawn(async move {
            // Kept out here, so that the reason is there before the driver sees its socket close.
            let mut driver = None;
            let carrying = async {
                let driver = driver.insert(listener.accept().await?.0);
                drop(listener);
                carry(driver, &mut server, needs_encryption).await
            };
            let reason = tokio::select! {
                ended = carrying => ended.ok().flatten(),
                reason = expiry(deadlines) => reason,
            };
            if let Some(reason) = reason {
                cut.get_or_init(|| reason);
            }
        });
        Ok(relay)
    }

    /// Hangs up after this long, unless called again before.
    pub fn allow(&self, patience: Option<Duration>) {
        self.deadline.send_replace(patience.map(|patience| Instant::now() + patience));
    }

    pub fn cut(&self) -> Option<Cut> {
        self.cut.get().copied()
    }
}

/// Ends when a deadline passes, or with no reason when the relay is dropped.
async fn expiry(mut deadlines: watch::Receiver<Option<Instant>>) -> Option<Cut> {
    loop {
        let deadline = *deadlines.borrow_and_update();
        tokio::select! {
            biased;
            changed = deadlines.changed() => changed.ok()?,
            () = sleep_until(deadline.unwrap_or_else(Instant::now)), if deadline.is_some() => {
                return Some(Cut::TimedOut);
            }
        }
    }
}

/// Copies both ways until one side ends.
async fn carry(
    driver: &mut TcpStream,
    server: &mut TcpStream,
    needs_encryption: bool,
) -> io::Result<Option<Cut>> {
    driver.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let ((mut from_driver, mut to_driver), (from_server, mut to_server)) =
        (driver.split(), server.split());
    let mut from_server = BufReader::with_capacity(BUFFER_BYTES, from_server);
    let replies = async {
        let operation = from_server.read_u32().await?;
        match operation {
            ACCEPT_IN_CLEAR if needs_encryption => return Ok(Some(Cut::Unencrypted)),
            ACCEPT_IN_CLEAR | ACCEPT_TO_ENCRYPT | RESPONSE => {}
            ACCEPT_BEFORE_VERSION_3 | REJECT => return Ok(Some(Cut::TooOld)),
            _ => return Ok(Some(Cut::NotFirebird)),
        }
        let protocol = from_server.read_u32().await?;
        if operation != RESPONSE && protocol & 0xff < FIRST_PROTOCOL_WITH_SRP {
            return Ok(Some(Cut::TooOld));
        }
        to_driver.write_all([operation, protocol].map(u32::to_be_bytes).as_flattened()).await?;
        copy_buf(&mut from_server, &mut to_driver).await.map(|_| None)
    };
    tokio::select! {
        biased;
        ended = replies => ended,
        ended = copy(&mut from_driver, &mut to_server) => ended.map(|_| None),
    }
}
