//! Tokens as HTTP carries them and asks for them (RFC 6750), and those that the config lists.

use super::Refusal;
use crate::config::access::Token;
use base64::prelude::{BASE64_STANDARD, Engine};
use http::StatusCode;
use http::header::{AUTHORIZATION, HeaderMap, HeaderValue, RETRY_AFTER, WWW_AUTHENTICATE};
use sha2::{Digest, Sha256};
use std::borrow::Cow;
use subtle::ConstantTimeEq;

/// How a route takes a token.
#[derive(Clone, Copy, PartialEq)]
pub enum Scheme {
    Bearer,
    /// The token is the password, as in a URL. Bearer works too, and is what a refusal asks for:
    /// a browser would put its own box in front of the console's field.
    Basic,
}

impl Scheme {
    pub fn token(self, headers: &HeaderMap) -> Option<Cow<'_, str>> {
        let password = || {
            let pair = BASE64_STANDARD.decode(credentials(headers, "basic")?).ok()?;
            Some(String::from_utf8(pair).ok()?.split_once(':')?.1.to_owned().into())
        };
        bearer_token(headers).map(Cow::from).or_else(|| (self == Self::Basic).then(password)?)
    }
}

/// Whether the bearer token is this one, compared as [`StaticTokens`] are.
pub fn bears(headers: &HeaderMap, token: &str) -> bool {
    bearer_token(headers).is_some_and(|given| digest(given).ct_eq(&digest(token)).into())
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    credentials(headers, "bearer")
}

fn credentials<'h>(headers: &'h HeaderMap, scheme: &str) -> Option<&'h str> {
    let (given, credentials) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    given.eq_ignore_ascii_case(scheme).then(|| credentials.trim())
}

/// Digests, so that not even a token's length shows in the time of a comparison.
pub struct StaticTokens(Vec<([u8; 32], String)>);

impl StaticTokens {
    pub fn new(tokens: &[Token]) -> Self {
        Self(tokens.iter().map(|it| (digest(it.value.expose()), it.name.clone())).collect())
    }

    pub fn holder_of(&self, token: &str) -> Option<&str> {
        let given = digest(token);
        self.0.iter().fold(None, |holder, (known, name)| {
            if known.ct_eq(&given).into() { Some(name.as_str()) } else { holder }
        })
    }
}

fn digest(token: &str) -> [u8; 32] {
    Sha256::digest(token).into()
}

/// Why a token does not let its caller in.
pub enum Denial {
    Missing,
    /// The words go into a quoted string as they are.
    Invalid(&'static str),
    LacksScope,
    /// The fault is not the caller's, who should keep the token.
    NoKeys,
}

impl Denial {
    pub const UNKNOWN: Self =
        Self::Invalid("This endpoint does not know the token. Ask its operator for one.");

    /// `hints` are further parameters of a bearer challenge, each after a comma.
    pub fn challenge(self, hints: &str) -> Refusal {
        let (status, error, why) = match self {
            Self::Missing => {
                let why = "This endpoint needs a token. Send it as `Authorization: Bearer TOKEN`.";
                (StatusCode::UNAUTHORIZED, None, why)
            }
            Self::Invalid(why) => (StatusCode::UNAUTHORIZED, Some("invalid_token"), why),
            Self::LacksScope => {
                let why = "The token lacks a scope. Get one with those in WWW-Authenticate.";
                (StatusCode::FORBIDDEN, Some("insufficient_scope"), why)
            }
            Self::NoKeys => {
                let why = "The issuer's keys cannot be read; the server's log says why. Try again.";
                return Refusal::busy(why).with(RETRY_AFTER, super::keys::PAUSE.as_secs().into());
            }
        };
        let challenge = match error {
            None => format!(r#"Bearer realm="ivd-mcp"{hints}"#),
            Some(error) => format!(
                r#"Bearer realm="ivd-mcp", error="{error}", error_description="{why}"{hints}"#
            ),
        };
        let challenge = challenge.try_into().unwrap_or(HeaderValue::from_static("Bearer"));
        Refusal::new(status, why).with(WWW_AUTHENTICATE, challenge)
    }
}
