//! Who may call an endpoint, and how often.

mod caller;
mod credentials;
mod discovery;
mod keys;
mod oauth;
mod peer;
mod rate;
mod refusal;

use crate::Config;
use crate::config::access::Access;
use crate::config::http::Proxy;
use crate::config::role::Roles;
use anyhow::{Context, Result, ensure};
use bytes::Bytes;
pub use caller::Caller;
use caller::Identity;
use credentials::{Denial, StaticTokens};
pub use credentials::{Scheme, bears};
use http::StatusCode;
use http::header::{HeaderMap, HeaderName};
pub use oauth::METADATA_PATH;
use oauth::ResourceServer;
pub use peer::Peer;
use rate::{Account, RateLimit};
pub use refusal::Refusal;
use std::net::IpAddr;
use std::sync::Arc;
use tokio::sync::Semaphore;

/// A name from a token or a proxy is cut to this in the log.
const MAX_NAME_BYTES: usize = 128;

/// The large bodies that one endpoint holds at once, or every connection could hold 4 MB.
const MAX_LARGE_BODIES: usize = 64;

pub struct Gate {
    path: String,
    is_anonymous: bool,
    takes_tokens: bool,
    tokens: StaticTokens,
    oauth: Option<ResourceServer>,
    identity_header: Option<HeaderName>,
    trusted_proxies: Vec<Proxy>,
    rate_limit: Option<Arc<RateLimit>>,
    roles: Option<Roles>,
    pub large_bodies: Arc<Semaphore>,
}

impl Gate {
    /// `previous` is the gate of the same path before a reload. Its keys and its callers'
    /// counts carry over, where their settings are the same.
    pub fn new(
        config: &Config,
        path: &str,
        access: &Access,
        previous: Option<&Self>,
    ) -> Result<Self> {
        ensure!(
            access.identity_header.is_none() || !config.http.trusted_proxies.is_empty(),
            "the endpoint {path} has `identity_header`; list who may send it in `trusted_proxies`"
        );
        let oauth = access.oauth.as_ref().map(|oauth| {
            let previous = previous.and_then(|gate| gate.oauth.as_ref());
            ResourceServer::new(oauth, config.http.public_url.as_ref(), path, previous)
                .with_context(|| format!("cannot set up OAuth for the endpoint {path}"))
        });
        let rate_limit = access.rate_limit.and_then(|rate| {
            let kept = previous.and_then(|gate| gate.rate_limit.clone());
            kept.filter(|kept| kept.rate == rate).or_else(|| RateLimit::new(rate).map(Arc::new))
        });
        Ok(Self {
            path: path.to_owned(),
            is_anonymous: access.is_anonymous(),
            takes_tokens: access.takes_tokens(),
            tokens: StaticTokens::new(&access.tokens),
            oauth: oauth.transpose()?,
            identity_header: access.identity_header.clone(),
            trusted_proxies: config.http.trusted_proxies.clone(),
            rate_limit,
            roles: access.roles.clone(),
            large_bodies: previous.map_or_else(
                || Arc::new(Semaphore::new(MAX_LARGE_BODIES)),
                |gate| Arc::clone(&gate.large_bodies),
            ),
        })
    }

    /// There is none without OAuth.
    pub fn metadata(&self) -> Option<&Bytes> {
        self.oauth.as_ref().map(|oauth| &oauth.metadata)
    }

    /// Says who the caller is, or logs why it was refused.
    pub async fn admit(
        &self,
        headers: &HeaderMap,
        peer: Peer,
        scheme: Scheme,
    ) -> Result<Caller, Refusal> {
        let address = peer.client(headers, &self.trusted_proxies);
        let (caller, outcome) = if self.is_anonymous {
            let outcome = self.charge(Account::of_address(address));
            (anonymous(address), outcome.and_then(|()| self.role_of(None)))
        } else {
            match self.identify(headers, peer, scheme).await {
                Ok(identity) => {
                    let outcome = self.charge(Account::Named(&identity.name));
                    let outcome = outcome.and_then(|()| self.role_of(Some(&identity)));
                    let mut name = identity.name;
                    name.truncate(name.floor_char_boundary(MAX_NAME_BYTES));
                    (name, outcome)
                }
                Err(refusal) => (anonymous(address), Err(refusal)),
            }
        };
        if let Err(refusal) = &outcome {
            let (endpoint, status, why) = (&*self.path, refusal.status.as_u16(), refusal.why);
            tracing::info!(target: "ivd_mcp::access", caller, endpoint, status, why, "refused");
        }
        outcome.map(|role| Caller { name: caller, role })
    }

    fn role_of(&self, identity: Option<&Identity>) -> Result<Option<usize>, Refusal> {
        let Some(roles) = &self.roles else { return Ok(None) };
        let why = "You have no role on this endpoint. Its operator can add you to an \
            `[[endpoint.role]]`.";
        let role = identity.and_then(|identity| identity.role_among(roles));
        role.map(Some).ok_or_else(|| Refusal::new(StatusCode::FORBIDDEN, why))
    }

    fn charge(&self, account: Account<'_>) -> Result<(), Refusal> {
        self.rate_limit.as_ref().map_or(Ok(()), |limit| limit.charge(&account))
    }

    async fn identify(
        &self,
        headers: &HeaderMap,
        peer: Peer,
        scheme: Scheme,
    ) -> Result<Identity, Refusal> {
        if let Some(name) = self.vouched_for(headers, peer) {
            return Ok(Identity::named(name));
        }
        if !self.takes_tokens {
            let why = "This endpoint serves only callers whom one of its `trusted_proxies` names \
                in `identity_header`. Connect through the proxy.";
            return Err(Refusal::new(StatusCode::FORBIDDEN, why));
        }
        let holder = match scheme.token(headers) {
            Some(token) => self.holder_of(&token).await,
            None => Err(Denial::Missing),
        };
        let hints = self.oauth.as_ref().map_or("", |oauth| &oauth.challenge_hints);
        holder.map_err(|denial| denial.challenge(hints))
    }

    fn vouched_for<'h>(&self, headers: &'h HeaderMap, peer: Peer) -> Option<&'h str> {
        let mut values = headers.get_all(self.identity_header.as_ref()?).iter();
        // Of two values, one is the client's own, and we cannot tell which.
        let (Some(name), None) = (values.next(), values.next()) else { return None };
        let name = std::str::from_utf8(name.as_bytes()).ok()?;
        (!name.is_empty() && peer.is_among(&self.trusted_proxies)).then_some(name)
    }

    async fn holder_of(&self, token: &str) -> Result<Identity, Denial> {
        match (self.tokens.holder_of(token), &self.oauth) {
            (Some(name), _) => Ok(Identity::named(name)),
            (None, Some(oauth)) => oauth.holder_of(token).await,
            (None, None) => Err(Denial::UNKNOWN),
        }
    }
}

fn anonymous(address: Option<IpAddr>) -> String {
    address.map_or_else(|| "anonymous".to_owned(), |address| format!("anonymous@{address}"))
}
