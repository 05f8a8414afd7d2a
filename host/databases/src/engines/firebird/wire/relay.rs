//! A listener on loopback that the driver takes for the server.
//!
//! The driver keeps its socket private, so a silent server would hold its thread for ever. The
//! relay hangs up on both sides at a deadline.

use super::channel::{Channel, GENERIC_ARCHITECTURE, LAZY_SEND, PROTOCOL, Packet, operation};
use super::login::{self, Credentials, LoginError, Refusal};
use crate::engines::firebird::settings::Settings;
use rsfbclient_rust::RustFbClientAttachmentConfig;
use std::io::{self, ErrorKind};
use std::net::Ipv4Addr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

/// Why the relay hung up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hangup {
    TimedOut,
    Refused(Refusal),
}

/// It takes one connection, and hangs up when it is dropped.
pub struct Relay {
    port: u16,
    /// The driver gives this as its database. Any other local program would get our attachment
    /// by being first to connect.
    token: String,
    deadline: watch::Sender<Option<Instant>>,
    hangup: Arc<OnceLock<Hangup>>,
}

impl Relay {
    /// Connects to the server. What is left of `timeout` is the first deadline.
    pub fn open(
        runtime: &Handle,
        settings: Settings,
        credentials: Credentials,
        timeout: Duration,
    ) -> io::Result<Self> {
        let (deadline, deadlines) = watch::channel(Some(Instant::now() + timeout));
        let (mut server, listener) = runtime.block_on(async {
            let connect = TcpStream::connect((settings.host.as_str(), settings.port));
            let server = Channel::new(tokio::time::timeout(timeout, connect).await??)?;
            io::Result::Ok((server, TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?))
        })?;
        let (port, token) = (listener.local_addr()?.port(), random_token()?);
        let relay = Self { port, token: token.clone(), deadline, hangup: Arc::default() };
        let hangup = Arc::clone(&relay.hangup);
        runtime.spawn(async move {
            // Kept out here, so that the reason is there before the driver sees its socket close.
            let mut driver = None;
            let relaying = async {
                let driver = driver.insert(Channel::new(listener.accept().await?.0)?);
                drop(listener);
                admit(driver, &token).await?;
                match login::attach(&mut server, &credentials, &settings).await {
                    // The driver has the words for the server's errors.
                    Ok(response) | Err(LoginError::Denied(response)) => {
                        driver.send(response).await?
                    }
                    Err(error) => return Err(error),
                }
                Ok(server.splice(driver).await?)
            };
            let reason = tokio::select! {
                ended = relaying => match ended {
                    Err(LoginError::Refused(refusal)) => Some(Hangup::Refused(refusal)),
                    _ => None,
                },
                expired = expires(deadlines) => expired.then_some(Hangup::TimedOut),
            };
            if let Some(reason) = reason {
                hangup.get_or_init(|| reason);
            }
        });
        Ok(relay)
    }

    /// Where the driver is to attach. It learns no user or password.
    pub fn attachment(&self) -> RustFbClientAttachmentConfig {
        RustFbClientAttachmentConfig {
            host: Ipv4Addr::LOCALHOST.to_string(),
            port: self.port,
            db_name: self.token.clone(),
            ..RustFbClientAttachmentConfig::default()
        }
    }

    /// Hangs up after this long, unless called again before.
    pub fn set_timeout(&self, timeout: Option<Duration>) {
        self.deadline.send_replace(timeout.map(|timeout| Instant::now() + timeout));
    }

    pub fn hangup(&self) -> Option<Hangup> {
        self.hangup.get().copied()
    }
}

fn random_token() -> io::Result<String> {
    let random = || getrandom::u64().map_err(|error| io::Error::other(error.to_string()));
    Ok(format!("{:016x}{:016x}", random()?, random()?))
}

/// Accepts the driver with no login, and reads its request to attach.
async fn admit(driver: &mut Channel, token: &str) -> io::Result<()> {
    let (_header, database) = (driver.words::<4>().await?, driver.bytes().await?);
    if database != token.as_bytes() {
        return Err(ErrorKind::PermissionDenied.into());
    }
    let ([protocols], _identification) = (driver.words().await?, driver.bytes().await?);
    for _ in 0..protocols {
        driver.words::<5>().await?;
    }
    driver
        .send(Packet::new(&[operation::ACCEPT, PROTOCOL, GENERIC_ARCHITECTURE, LAZY_SEND]))
        .await?;
    let _attach = (driver.words::<2>().await?, driver.bytes().await?, driver.bytes().await?);
    Ok(())
}

/// Ends when a deadline passes, or with false when the relay is dropped.
async fn expires(mut deadlines: watch::Receiver<Option<Instant>>) -> bool {
    loop {
        let deadline = *deadlines.borrow_and_update();
        tokio::select! {
            biased;
            changed = deadlines.changed() => if changed.is_err() { return false },
            () = sleep_until(deadline.unwrap_or_else(Instant::now)), if deadline.is_some() => return true,
        }
    }
}
