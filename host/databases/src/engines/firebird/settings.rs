//! The parameters of a `firebird://` URL, under the names that other drivers give them.

use super::charsets;
use crate::engines::DatabaseUrl;
use crate::engines::parameters::Parameters;
use encoding_rs::Encoding;
use std::time::Duration;

const DEFAULT_PORT: u16 = 3050;

/// The protocol has one byte for the length of a name.
const MAX_NAME_BYTES: usize = 255;

/// As `WireCrypt` in a client's `firebird.conf`.
#[derive(Clone, Copy, PartialEq)]
pub enum WireCrypt {
    Disabled,
    Enabled,
    Required,
}

const WIRE_CRYPT: [(&str, WireCrypt); 6] = [
    ("enabled", WireCrypt::Enabled),
    ("required", WireCrypt::Required),
    ("disabled", WireCrypt::Disabled),
    ("default", WireCrypt::Enabled),
    ("true", WireCrypt::Enabled),
    ("false", WireCrypt::Disabled),
];

#[derive(Clone)]
pub struct Settings {
    pub host: String,
    pub port: u16,
    pub user: Option<String>,
    pub role: Option<String>,
    /// Of text in columns that have none.
    pub charset: Option<&'static Encoding>,
    pub wire_crypt: WireCrypt,
    /// That login sends what is as good as the password, so a server must not be able to ask for it.
    pub allows_legacy_auth: bool,
    pub connect_timeout: Option<Duration>,
    pub warnings: Vec<String>,
}

impl Settings {
    /// The error follows the words "the URL".
    pub fn read(url: &DatabaseUrl) -> Result<Self, String> {
        let mut given = Parameters::new(url);
        let charset = given.text(&["charset", "encoding", "lc_ctype"]).map(|name| {
            charsets::encoding(name)
                .ok_or("has an unknown `charset`; use one such as UTF8, WIN1254 or ISO8859_9")
        });
        let plugins = given.text(&["auth_plugins", "auth_plugin_list", "auth_plugin_name"]);
        let settings = Self {
            host: if url.host.is_empty() { "localhost" } else { &url.host }.to_owned(),
            port: url.port.unwrap_or(DEFAULT_PORT),
            user: given.text(&["user_name"]).map(Into::into).or_else(|| url.user.clone()),
            role: given.text(&["role", "role_name", "sql_role_name", "sql_role"]).map(Into::into),
            charset: charset.transpose()?,
            wire_crypt: given.choice(&["wire_crypt"], &WIRE_CRYPT)?.unwrap_or(WireCrypt::Enabled),
            allows_legacy_auth: plugins.is_some_and(|it| it.to_lowercase().contains("legacy_auth")),
            connect_timeout: given.connect_timeout()?,
            warnings: given.finish(&[])?,
        };
        if url.database.is_empty() {
            Err("names no database; write firebird://user:password@host/ALIAS, or //PATH")?;
        }
        if settings.user.iter().chain(&settings.role).any(|name| name.len() > MAX_NAME_BYTES) {
            return Err(format!("has a user or role of over {MAX_NAME_BYTES} bytes"));
        }
        Ok(settings)
    }

    /// `host:port`, for messages.
    pub fn address(&self) -> String {
        let Self { host, port, .. } = self;
        if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") }
    }
}
