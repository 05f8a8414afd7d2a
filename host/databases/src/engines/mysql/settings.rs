//! A URL as the `mysql` client's options read, with the spellings of JDBC, Go and Prisma beside.

use super::tls_settings::{self, FLAG};
use crate::engines::DatabaseUrl;
use crate::engines::parameters::Parameters;
use crate::engines::remote::KEEPALIVE;
use crate::engines::remote::tls::{Mode, Tls};
use mysql_async::OptsBuilder;
use std::time::Duration;

const DEFAULT_PORT: u16 = 3306;

/// They tune an application's pool, dates or text, or say which ways to log in it may try. None of
/// that matters to a reader of the catalog.
const HARMLESS: [&str; 18] = [
    "allowNativePasswords",
    "allowOldPasswords",
    "allowPublicKeyRetrieval",
    "auth_plugin",
    "autoReconnect",
    "characterEncoding",
    "collation",
    "connection_limit",
    "defaultAuthenticationPlugin",
    "get-server-public-key",
    "loc",
    "parseTime",
    "passwordCharacterEncoding",
    "persistSecurityInfo",
    "pool_timeout",
    "serverTimezone",
    "timezone",
    "useUnicode",
];

pub struct Settings {
    /// All but TLS.
    pub options: OptsBuilder,
    pub tls: Tls,
    pub address: String,
    pub user: String,
    pub database: String,
    pub connect_timeout: Option<Duration>,
    /// Only checked, since the server converts all text to UTF-8 for us.
    pub charset: Option<String>,
    pub warnings: Vec<String>,
}

impl Settings {
    pub fn read(url: &DatabaseUrl) -> Result<Self, String> {
        let mut given = Parameters::new(url);
        let user = url.user.clone().ok_or("names no user; write mysql://user:password@host/db")?;
        let host = if url.host.is_empty() { "localhost" } else { &url.host };
        let port = url.port.unwrap_or(DEFAULT_PORT);
        let socket = given.path(&["socket", "unix_socket", "socketPath", "localSocket"]);
        let socket = socket.map(|path| path.to_string_lossy().into_owned());

        let mut tls = tls_settings::read(&mut given)?;
        if socket.is_some() {
            tls.mode = Mode::Disable;
        }
        let cleartext = ["enable-cleartext-plugin", "allowCleartextPasswords"];
        let cleartext = given.choice(&cleartext, &FLAG)?.unwrap_or(false);
        let options = OptsBuilder::default()
            .ip_or_hostname(host)
            .tcp_port(port)
            .socket(socket.clone())
            .prefer_socket(false)
            .tcp_keepalive(Some(KEEPALIVE))
            .user(Some(&user))
            .pass(url.password.as_ref().map(|password| password.expose()))
            .db_name(Some(&url.database).filter(|name| !name.is_empty()))
            .enable_cleartext_plugin(cleartext)
            .stmt_cache_size(0)
            .connect_attribute("program_name", "ivd-mcp");
        Ok(Self {
            options,
            tls,
            address: socket.unwrap_or_else(|| format!("{host}:{port}")),
            user,
            database: url.database.clone(),
            connect_timeout: connect_timeout(url, &mut given)?,
            charset: given.text(&["charset"]).map(Into::into),
            warnings: given.finish(&HARMLESS)?,
        })
    }
}

/// JDBC and Node spell it `connectTimeout`, and count milliseconds.
fn connect_timeout(
    url: &DatabaseUrl,
    given: &mut Parameters<'_>,
) -> Result<Option<Duration>, String> {
    let is_in_millis = url.parameters.iter().any(|(name, _)| name == "connectTimeout");
    Ok(given.connect_timeout()?.map(|timeout| if is_in_millis { timeout / 1000 } else { timeout }))
}
