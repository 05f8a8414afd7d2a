//! Who is at the other end of a connection, and for whom they speak.

use crate::config::http::Proxy;
use http::HeaderMap;
use std::net::{IpAddr, SocketAddr};

#[derive(Clone, Copy, Debug)]
pub enum Peer {
    Ip(IpAddr),
    #[cfg_attr(not(unix), allow(dead_code, reason = "only Unix has these sockets"))]
    Unix,
    /// An embedder did not say.
    Unknown,
}

impl From<SocketAddr> for Peer {
    fn from(address: SocketAddr) -> Self {
        // A listener on `[::]` sees IPv4 clients as `::ffff:a.b.c.d`.
        Self::Ip(address.ip().to_canonical())
    }
}

impl Peer {
    pub fn is_among(self, proxies: &[Proxy]) -> bool {
        proxies.iter().any(|proxy| match (proxy, self) {
            (Proxy::Network(network), Self::Ip(address)) => network.contains(&address),
            (Proxy::Unix, Self::Unix) => true,
            _ => false,
        })
    }

    /// The client's address. Each proxy adds its own peer to `X-Forwarded-For`, so the list is
    /// read from its end, and only for as long as a trusted proxy wrote it.
    pub fn client(self, headers: &HeaderMap, trusted: &[Proxy]) -> Option<IpAddr> {
        let mut client = self;
        if client.is_among(trusted) {
            let lines = headers.get_all("x-forwarded-for").into_iter().rev();
            let hops = lines.flat_map(|line| line.as_bytes().rsplit(|byte| *byte == b','));
            for hop in hops.map_while(parse_hop) {
                client = Self::Ip(hop);
                if !client.is_among(trusted) {
                    break;
                }
            }
        }
        if let Self::Ip(address) = client { Some(address) } else { None }
    }
}

/// Some balancers add the port.
fn parse_hop(hop: &[u8]) -> Option<IpAddr> {
    let hop = std::str::from_utf8(hop).ok()?.trim();
    let address = hop.parse().or_else(|_| hop.parse().map(|it: SocketAddr| it.ip()));
    Some(address.ok()?.to_canonical())
}
