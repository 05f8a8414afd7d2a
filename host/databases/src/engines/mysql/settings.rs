//! A URL as the `mysql` client's options read, with the spellings of JDBC, Go and Prisma beside.

use crate::engines::DatabaseUrl;
use crate::engines::parameters::Parameters;
use crate::engines::remote::KEEPALIVE;
use crate::engines::remote::tls::{Mode, Tls};
use mysql_async::OptsBuilder;
use std::time::Duration;

const DEFAULT_PORT: u16 = 3306;

const MODES: [(&str, Mode); 12] = [
    ("DISABLED", Mode::Disable),
    ("PREFERRED", Mode::Prefer),
    ("REQUIRED", Mode::Require),
    ("VERIFY_CA", Mode::VerifyAuthority),
    ("VERIFY_IDENTITY", Mode::VerifyHost),
    ("disable", Mode::Disable),
    ("trust", Mode::Require),
    ("require", Mode::Require),
    ("skip-verify", Mode::Require),
    ("verify-full", Mode::VerifyHost),
    ("true", Mode::VerifyHost),
    ("false", Mode::Disable),
];
const FLAG: [(&str, bool); 4] = [("true", true), ("false", false), ("1", true), ("0", false)];

/// They tune an application's pool or its dates, and say nothing to a reader of the catalog.
const HARMLESS: [&str; 10] = [
    "allowPublicKeyRetrieval",
    "autoReconnect",
    "collation",
    "connection_limit",
    "loc",
    "parseTime",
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
        let socket = given.path(&["socket", "unix_socket", "socketPath"]);
        let socket = socket.map(|path| path.to_string_lossy().into_owned());

        let mut tls = read_tls(&mut given)?;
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
            connect_timeout: given.connect_timeout()?,
            charset: given.text(&["charset", "characterEncoding"]).map(Into::into),
            warnings: given.finish(&HARMLESS)?,
        })
    }
}

fn read_tls(given: &mut Parameters<'_>) -> Result<Tls, String> {
    let prisma = [("strict", Mode::VerifyHost), ("accept_invalid_certs", Mode::Require)];
    let modes = [
        given.choice(&["ssl-mode"], &MODES)?,
        given.choice(&["tls", "ssl"], &MODES)?,
        given.choice(&["sslaccept"], &prisma)?,
        given.choice(&["useSSL"], &[("true", Mode::Require), ("false", Mode::Disable)])?,
    ];
    let mut authority = given.path(&["ssl-ca"]);
    let (mut certificate, key) = (given.path(&["ssl-cert"]), given.path(&["ssl-key"]));
    if modes[2].is_some() && authority.is_none() && key.is_none() {
        // In Prisma's URLs, `sslcert` is the authority.
        authority = certificate.take();
    }
    let implied = if authority.is_some() { Mode::VerifyAuthority } else { Mode::Prefer };
    Tls::new(modes.into_iter().flatten().next().unwrap_or(implied), authority, certificate, key)
}
