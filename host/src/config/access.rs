//! The keys of an `[[endpoint]]` that say who may call it.

use super::http::{each, is_loopback, web_url};
use super::role::{self, Roles};
use http::HeaderName;
use ivd_settings::Secret;
use ivd_settings::reader::Section;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;
use url::Url;

/// Wrong guesses are not counted, so a token must be too long to guess.
const MIN_TOKEN_CHARACTERS: usize = 16;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Access {
    /// Whether a caller needs one of the next three. With none of them left, nobody gets in.
    pub is_guarded: bool,
    pub tokens: Vec<Token>,
    pub oauth: Option<OAuth>,
    pub identity_header: Option<HeaderName>,
    pub rate_limit: Option<Rate>,
    /// With none, every caller sees the same.
    pub roles: Option<Roles>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub name: String,
    pub value: Secret,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OAuth {
    /// As written, since tokens must spell it the same way.
    pub issuer: String,
    pub keys: KeySource,
    /// With none, the endpoint's public URL.
    pub audience: Vec<String>,
    pub scopes: Vec<String>,
    /// What clients are told to ask for, which an issuer may spell otherwise in its tokens.
    pub advertised_scopes: Vec<String>,
    pub scope_claims: Vec<String>,
    pub caller_claim: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum KeySource {
    /// The metadata of this issuer names the URL.
    Discovery(String),
    Url(Url),
    File(PathBuf),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rate {
    /// The time in which a caller earns one request.
    pub interval: Duration,
    pub burst: NonZeroU32,
}

impl Access {
    /// False where a proxy's word is the only way in.
    pub fn takes_tokens(&self) -> bool {
        !self.tokens.is_empty() || self.oauth.is_some() || self.identity_header.is_none()
    }

    pub fn is_anonymous(&self) -> bool {
        !self.is_guarded
    }
}

pub fn read(endpoint: &mut Section<'_>) -> Access {
    let about = "The header in which a trusted proxy names the caller.";
    let is_guarded = ["token", "oauth", "identity_header"].iter().any(|key| endpoint.has(key));
    Access {
        is_guarded,
        identity_header: endpoint.checked("identity_header", about, identity_header),
        tokens: read_tokens(endpoint),
        oauth: endpoint.table("oauth", "Accept an OAuth issuer's tokens.", read_oauth).flatten(),
        rate_limit: endpoint.table("rate_limit", "A limit for each caller.", read_rate).flatten(),
        roles: role::read_all(endpoint, is_guarded),
    }
}

fn read_tokens(endpoint: &mut Section<'_>) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let listed = endpoint.tables("token", "A bearer token, and whose it is.", |section| {
        let name = section.required("name", "The caller's name, for the log and for roles.");
        let value = section.required::<Secret>("value", "The token, of 16 characters or more.");
        let (Some(name), Some(value)) = (name, value) else { return };
        let text = value.expose();
        if text.len() < MIN_TOKEN_CHARACTERS || !text.bytes().all(|byte| byte.is_ascii_graphic()) {
            let what = format!("{MIN_TOKEN_CHARACTERS} or more ASCII characters with no space");
            section.problem("value", format!("must be {what}; `openssl rand -hex 32` makes one"));
        } else if let Some(other) = tokens.iter().find(|other| other.value == value) {
            section.problem("value", format!("{} has this token too; give each one", other.name));
        } else {
            tokens.push(Token { name, value });
        }
    });
    if listed.is_empty() && endpoint.has("token") {
        endpoint.problem("token", "lists no token; remove the key to let everyone in");
    }
    tokens
}

fn read_oauth(section: &mut Section<'_>) -> Option<OAuth> {
    let issuer = section.required::<String>("issuer", "The issuer's URL, as its tokens spell it.");
    if let Some(Err(why)) = issuer.as_ref().map(|it| web_url(it.clone()).and(secure_url(it))) {
        section.problem("issuer", why);
    }
    let about = "Where the issuer's keys are. Default: as its metadata says.";
    let url = section.checked("jwks_url", about, |url: String| secure_url(&url));
    let file = section.optional("jwks_file", "A file of the issuer's keys.");
    if section.has("jwks_url") && section.has("jwks_file") {
        section.problem("jwks_file", "`jwks_url` names the keys too; keep one of the two");
    }
    let audience = section.optional("audience", "The `aud` values to accept. Default: its URL.");
    let scopes = section.checked("scopes", "Scopes that a token must all have.", each(scope));
    let about = "Scopes that clients are told to ask for. Default: `scopes`.";
    let advertised = section.checked("advertised_scopes", about, each(scope));
    let about = "The claims that hold a token's scopes. Default: scope and scp.";
    let scope_claims = section.optional("scope_claims", about);
    let claim = section.optional("caller_claim", "The claim that names the caller. Default: sub.");
    let issuer = issuer?;
    let keys = url.map(KeySource::Url).or(file.map(KeySource::File));
    Some(OAuth {
        keys: keys.unwrap_or_else(|| KeySource::Discovery(issuer.clone())),
        issuer,
        audience: audience.unwrap_or_default(),
        advertised_scopes: advertised.or(scopes.clone()).unwrap_or_default(),
        scopes: scopes.unwrap_or_default(),
        // RFC 9068 says `scope`; Entra ID and Okta say `scp`.
        scope_claims: scope_claims.unwrap_or_else(|| vec!["scope".to_owned(), "scp".to_owned()]),
        caller_claim: claim.unwrap_or_else(|| "sub".to_owned()),
    })
}

fn read_rate(section: &mut Section<'_>) -> Option<Rate> {
    let requests = section.required::<u32>("requests", "How many a caller may make in `per`.");
    let per = section.optional("per", "The time in which it may. Default: 1m.");
    let burst = section.optional("burst", "How many it may make at once. Default: `requests`.");
    let positive = |key, count: u32| {
        NonZeroU32::new(count).or_else(|| {
            section.problem(key, "must be 1 or more");
            None
        })
    };
    let requests = positive("requests", requests?)?;
    let burst = burst.map_or(Some(requests), |burst| positive("burst", burst))?;
    let interval = per.unwrap_or(Duration::from_secs(60)) / requests.get();
    if interval.is_zero() {
        section.problem("per", "is too short for that many requests");
    } else if interval.saturating_mul(burst.get()) > Duration::from_secs(366 * 24 * 60 * 60) {
        section.problem("burst", "would take over a year to earn; lower it");
    }
    Some(Rate { interval, burst })
}

/// Whoever could alter the keys on their way could sign tokens.
pub fn secure_url(text: &str) -> Result<Url, &'static str> {
    let is_secure = |url: &Url| match url.scheme() {
        "http" => url.host_str().is_some_and(is_loopback),
        scheme => scheme == "https",
    };
    let url = Url::parse(text).ok().filter(|url| is_secure(url) && !url.authority().contains('@'));
    url.ok_or("must be an https URL with no user (or http, on loopback)")
}

/// The characters of RFC 6749, section 3.3, which need no escape in a challenge.
fn scope(text: &str) -> Result<String, &'static str> {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && !b"\"\\".contains(&byte);
    (!text.is_empty() && text.bytes().all(is_plain))
        .then(|| text.to_owned())
        .ok_or("one scope; write several as a list")
}

fn identity_header(text: String) -> Result<HeaderName, &'static str> {
    let name = HeaderName::try_from(text).ok();
    // Its value is logged, which a credential must never be.
    name.filter(|name| !name.as_str().ends_with("authorization") && name != "cookie")
        .ok_or("must be a header that holds a name and no credential, such as X-Forwarded-User")
}
