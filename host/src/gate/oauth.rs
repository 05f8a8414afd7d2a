//! An endpoint as an OAuth resource server: it checks JWTs, and says where they come from.

use super::caller::Identity;
use super::credentials::Denial;
use super::keys::Keys;
use crate::config::access::OAuth;
use crate::config::http::PublicUrl;
use anyhow::{Context, Result};
use bytes::Bytes;
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, Validation};
use serde_json::{Value, json};
use std::sync::Arc;

pub const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";

/// How far the issuer's clock may be from ours.
const LEEWAY_SECONDS: u64 = 60;

const NOT_SIGNED: Denial =
    Denial::Invalid("None of the issuer's keys signed the token. Get a new one.");

pub struct ResourceServer {
    config: OAuth,
    keys: Arc<Keys>,
    validation: Validation,
    /// The document of RFC 9728.
    pub metadata: Bytes,
    /// What a challenge adds, so that a client can get a token.
    pub challenge_hints: String,
}

impl ResourceServer {
    pub fn new(
        config: &OAuth,
        public_url: Option<&PublicUrl>,
        endpoint_path: &str,
        previous: Option<&Self>,
    ) -> Result<Self> {
        // Never the request's Host, or a caller could choose the audience.
        let PublicUrl { origin, path } = public_url.context(
            "set `public_url` to where clients reach this server, such as https://mcp.example.com",
        )?;
        let endpoint_path = endpoint_path.trim_end_matches('/');
        let resource = format!("{origin}{path}{endpoint_path}");

        let mut validation = Validation::default();
        validation.set_required_spec_claims(&["exp", "iss", "aud"]);
        validation.set_issuer(&[&config.issuer]);
        match config.audience.as_slice() {
            [] => validation.set_audience(&[&resource, &format!("{resource}/")]),
            audience => validation.set_audience(audience),
        }
        (validation.validate_nbf, validation.leeway) = (true, LEEWAY_SECONDS);

        let mut metadata = json!({
            "resource": resource,
            "authorization_servers": [config.issuer],
            "bearer_methods_supported": ["header"],
        });
        // Under the prefix, which is all that a proxy is sure to forward.
        let mut challenge_hints =
            format!(r#", resource_metadata="{origin}{path}{METADATA_PATH}{endpoint_path}""#);
        if !config.advertised_scopes.is_empty() {
            metadata["scopes_supported"] = json!(config.advertised_scopes);
            challenge_hints += &format!(r#", scope="{}""#, config.advertised_scopes.join(" "));
        }
        Ok(Self {
            keys: Keys::open(&config.keys, previous.map(|previous| &previous.keys))?,
            config: config.clone(),
            metadata: metadata.to_string().into(),
            validation,
            challenge_hints,
        })
    }

    pub async fn holder_of(&self, token: &str) -> Result<Identity, Denial> {
        let header = jsonwebtoken::decode_header(token).map_err(|_| Denial::UNKNOWN)?;
        let id = header.kid.as_deref();
        let keys = self.keys.with_id(id).await.ok_or(Denial::NoKeys)?;
        let validation = self.validation_for(header.alg);
        for key in keys.candidates(id, header.alg) {
            match jsonwebtoken::decode::<Value>(token, key, &validation) {
                Ok(token) => {
                    let name = self.holder_in(&token.claims)?;
                    return Ok(Identity { name, claims: token.claims });
                }
                Err(error) if *error.kind() == ErrorKind::InvalidSignature => {}
                Err(error) => return Err(explain(error.kind())),
            }
        }
        Err(NOT_SIGNED)
    }

    /// The token names its algorithm, but only a public key of that family is tried with it.
    fn validation_for(&self, algorithm: Algorithm) -> Validation {
        let mut validation = self.validation.clone();
        validation.algorithms = vec![algorithm];
        validation
    }

    fn holder_in(&self, claims: &Value) -> Result<String, Denial> {
        let granted: Vec<_> = (self.config.scope_claims.iter().map(|name| &claims[name]))
            .flat_map(|claim| claim.as_array().map_or(std::slice::from_ref(claim), Vec::as_slice))
            .flat_map(|words| words.as_str().unwrap_or_default().split(' '))
            .collect();
        if !self.config.scopes.iter().all(|scope| granted.contains(&scope.as_str())) {
            return Err(Denial::LacksScope);
        }
        // A token that a program got for itself may name no person.
        let names = [self.config.caller_claim.as_str(), "sub", "client_id", "azp"];
        let name = names.into_iter().find_map(|it| claims[it].as_str().filter(|it| !it.is_empty()));
        let nameless = Denial::Invalid("The token names no caller. Have the issuer set `sub`.");
        name.map(str::to_owned).ok_or(nameless)
    }
}

fn explain(error: &ErrorKind) -> Denial {
    Denial::Invalid(match error {
        ErrorKind::ExpiredSignature => "The token has expired. Get a new one.",
        ErrorKind::ImmatureSignature => "The token is not valid yet. Check the clocks.",
        ErrorKind::InvalidAudience => {
            "The token is for another audience. Get one for this endpoint."
        }
        ErrorKind::InvalidIssuer => {
            "The token is from another issuer. Get one from this endpoint's."
        }
        ErrorKind::MissingRequiredClaim(_) | ErrorKind::InvalidClaimFormat(_) => {
            "The token needs the claims exp, iss and aud. Have the issuer set them."
        }
        _ => "The token is not a JWT that this endpoint can check. Get a new one.",
    })
}
