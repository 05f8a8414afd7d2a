//! The parameters of a `firebird://` URL, under the names that other drivers give them.

use super::charsets;
use crate::engines::DatabaseUrl;
use encoding_rs::Encoding;

const DEFAULT_PORT: u16 = 3050;

/// The protocol has one byte for the length of a name.
const MAX_NAME_BYTES: usize = 255;

pub struct Settings {
    pub host: String,
    pub port: u16,
    pub role: Option<String>,
    /// Of text in columns that have none.
    pub charset: Option<&'static Encoding>,
    pub needs_encryption: bool,
}

impl Settings {
    /// The error follows the words "the URL".
    pub fn read(url: &DatabaseUrl) -> Result<Self, String> {
        let mut settings = Self {
            host: if url.host.is_empty() { "localhost" } else { &url.host }.to_owned(),
            port: url.port.unwrap_or(DEFAULT_PORT),
            role: None,
            charset: None,
            needs_encryption: false,
        };
        // Neither names nor values are repeated: they may be the tail of a password with a `?`.
        for (name, value) in &url.parameters {
            match name.to_ascii_lowercase().replace('_', "").as_str() {
                "charset" | "encoding" | "lcctype" => {
                    settings.charset = Some(charsets::encoding(value).ok_or(
                        "has an unknown `charset`; use one such as UTF8, WIN1254 or ISO8859_9",
                    )?);
                }
                "role" | "rolename" | "sqlrolename" => settings.role = Some(value.clone()),
                "wirecrypt" => {
                    settings.needs_encryption = match value.to_ascii_lowercase().as_str() {
                        "required" => true,
                        "enabled" | "true" => false,
                        _ => Err("must have `wire_crypt` as enabled or required")?,
                    };
                }
                _ => Err("has an unknown parameter; Firebird takes charset, role and wire_crypt")?,
            }
        }
        if url.database.is_empty() {
            Err("names no database; write firebird://user:password@host/ALIAS, or //PATH")?;
        }
        if [&url.user, &settings.role].into_iter().flatten().any(|it| it.len() > MAX_NAME_BYTES) {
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
