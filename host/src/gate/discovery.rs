//! Finds and fetches an issuer's documents.

use crate::config::access::secure_url;
use anyhow::{Context, Result, anyhow, bail, ensure};
use reqwest::redirect::Policy;
use serde::Deserialize;
use url::Url;

pub const MAX_DOCUMENT_BYTES: usize = 1024 * 1024;

const MAX_REDIRECTS: usize = 3;

/// The `jwks_uri` of the issuer's metadata, by RFC 8414 or OpenID Connect.
pub async fn keys_url(issuer: &str) -> Result<Url> {
    let url = Url::parse(issuer)?;
    let (origin, path) = (url.origin().ascii_serialization(), url.path().trim_end_matches('/'));
    let mut candidates = vec![
        format!("{origin}/.well-known/oauth-authorization-server{path}"),
        format!("{origin}/.well-known/openid-configuration{path}"),
        format!("{origin}{path}/.well-known/openid-configuration"),
    ];
    candidates.dedup();
    let mut failures = Vec::new();
    for location in candidates {
        match keys_url_at(&Url::parse(&location)?, issuer).await {
            Ok(url) => return Ok(url),
            Err(error) => failures.push(format!("{error:#}")),
        }
    }
    bail!("{}. Check `issuer`, or set `jwks_url`", failures.join("; "))
}

async fn keys_url_at(location: &Url, issuer: &str) -> Result<Url> {
    #[derive(Deserialize)]
    struct Metadata {
        issuer: String,
        jwks_uri: String,
    }
    let metadata: Metadata = serde_json::from_slice(&download(location).await?)
        .with_context(|| format!("{location} is not an issuer's metadata"))?;
    ensure!(metadata.issuer == issuer, "{location} spells the issuer {:?}", metadata.issuer);
    secure_url(&metadata.jwks_uri).map_err(|why| anyhow!("the jwks_uri at {location} {why}"))
}

/// `url` has passed [`secure_url`], and no redirect leads to one that would not.
pub async fn download(url: &Url) -> Result<Vec<u8>> {
    let client =
        reqwest::Client::builder().user_agent(concat!("ivd-mcp/", env!("CARGO_PKG_VERSION")));
    let client = match url.scheme() {
        "https" => client.https_only(true).redirect(Policy::limited(MAX_REDIRECTS)),
        _ => client.no_proxy().redirect(Policy::none()).tls_certs_only([]),
    };
    let mut response = client.build()?.get(url.clone()).send().await?;
    ensure!(response.status().is_success(), "{url} answers {}", response.status());
    let mut document = Vec::new();
    while let Some(piece) = response.chunk().await? {
        document.extend_from_slice(&piece);
        ensure!(document.len() <= MAX_DOCUMENT_BYTES, "{url} is over {MAX_DOCUMENT_BYTES} bytes");
    }
    Ok(document)
}
