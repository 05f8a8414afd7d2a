//! A listening socket of either kind.

use crate::config::http::Address;
use crate::gate::Peer;
use anyhow::Result;
use std::io;
use std::net::SocketAddr;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpSocket};

/// Connections that the system holds for us. With the usual 128, a burst would lose some.
const BACKLOG: u32 = 4096;

/// A connection of any kind, so that the HTTP server is compiled once.
pub type Stream = Box<dyn Duplex>;

pub trait Duplex: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Duplex for T {}

pub enum Socket {
    Tcp(TcpListener),
    #[cfg(unix)]
    Unix(super::unix::SocketFile),
}

impl Socket {
    #[cfg_attr(not(unix), allow(unused_variables, reason = "only a Unix socket has a mode"))]
    pub async fn bind(address: &Address, mode: Option<u32>) -> Result<Self> {
        match address {
            Address::Tcp(address) => Ok(Self::Tcp(bind_tcp(address).await?)),
            #[cfg(unix)]
            Address::Unix(path) => Ok(Self::Unix(super::unix::SocketFile::bind(path, mode).await?)),
            #[cfg(not(unix))]
            Address::Unix(_) => anyhow::bail!("this system has no Unix sockets"),
        }
    }

    /// A Unix socket has none.
    pub fn address(&self) -> Option<SocketAddr> {
        match self {
            Self::Tcp(listener) => listener.local_addr().ok(),
            #[cfg(unix)]
            Self::Unix(_) => None,
        }
    }

    pub async fn accept(&self) -> io::Result<(Stream, Peer)> {
        match self {
            Self::Tcp(listener) => {
                let (stream, address) = listener.accept().await?;
                let _ = stream.set_nodelay(true);
                Ok((Box::new(stream), address.into()))
            }
            #[cfg(unix)]
            Self::Unix(file) => Ok((Box::new(file.listener.accept().await?.0), Peer::Unix)),
        }
    }
}

/// Takes the first of a name's addresses that can be bound.
async fn bind_tcp(address: &str) -> io::Result<TcpListener> {
    let mut outcome = Err(io::Error::other("the name has no address"));
    for address in tokio::net::lookup_host(address).await? {
        outcome = outcome.or_else(|_| {
            let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
            // A restart need not wait for old connections to fade. On Windows it means more.
            #[cfg(unix)]
            socket.set_reuseaddr(true)?;
            socket.bind(address)?;
            socket.listen(BACKLOG)
        });
    }
    outcome
}
