//! A URL as libpq reads it, with the spellings of JDBC, node-postgres and Prisma beside.

use crate::engines::DatabaseUrl;
use crate::engines::remote::tls::{Mode, Tls};
use crate::engines::remote::{KEEPALIVE, Parameters};
use std::time::Duration;
use tokio_postgres::Config;
use tokio_postgres::config::{ChannelBinding, SslNegotiation, TargetSessionAttrs};

const DEFAULT_PORT: u16 = 5432;

const MODES: [(&str, Mode); 9] = [
    ("disable", Mode::Disable),
    ("allow", Mode::Allow),
    ("prefer", Mode::Prefer),
    ("require", Mode::Require),
    ("verify-ca", Mode::VerifyAuthority),
    ("verify-full", Mode::VerifyHost),
    ("true", Mode::VerifyHost),
    ("false", Mode::Disable),
    ("no-verify", Mode::Require),
];

/// They tune an application's pool or sockets, and say nothing to a reader of the catalog.
const HARMLESS: [&str; 11] = [
    "connection_limit",
    "fallback_application_name",
    "keepalives",
    "keepalives_count",
    "keepalives_idle",
    "keepalives_interval",
    "pgbouncer",
    "pool_timeout",
    "sslcompression",
    "statement_cache_size",
    "tcp_user_timeout",
];

pub struct Settings {
    pub config: Config,
    pub tls: Tls,
    pub address: String,
    pub connect_timeout: Option<Duration>,
    /// Only checked, since the server converts all text to UTF-8 for us.
    pub charset: Option<String>,
    pub search_path: Option<String>,
}

impl Settings {
    pub fn read(url: &DatabaseUrl) -> Result<Self, String> {
        let mut given = Parameters::new(url);
        let host = given.text(&["host"]).unwrap_or(&url.host);
        let host = if host.is_empty() { "localhost" } else { host };
        if host.contains(',') {
            return Err("names several hosts; give one".to_owned());
        }
        let port = given.text(&["port"]).map(str::parse).transpose();
        let port = port.map_err(|_| "has a port that is no number from 1 to 65535")?;
        let port = port.or(url.port).unwrap_or(DEFAULT_PORT);

        let mut config = Config::new();
        config.host(host).port(port).keepalives_idle(KEEPALIVE);
        config.application_name(given.text(&["application_name"]).unwrap_or("ivd-mcp"));
        if let Some(user) = &url.user {
            config.user(user);
        }
        if let Some(password) = &url.password {
            config.password(password.expose());
        }
        match given.text(&["dbname"]).unwrap_or(&url.database) {
            "" => {}
            database => _ = config.dbname(database),
        }
        if let Some(options) = given.text(&["options"]) {
            config.options(options);
        }
        read_choices(&mut given, &mut config)?;

        let mut tls = read_tls(&mut given, url)?;
        if host.starts_with('/') {
            tls.mode = Mode::Disable;
        }
        let settings = Self {
            config,
            tls,
            address: format!("{host}:{port}"),
            connect_timeout: given.connect_timeout()?,
            charset: given.text(&["client_encoding", "charset"]).map(Into::into),
            search_path: given.text(&["search_path", "currentSchema", "schema"]).map(Into::into),
        };
        given.finish(&HARMLESS)?;
        Ok(settings)
    }
}

fn read_choices(given: &mut Parameters<'_>, config: &mut Config) -> Result<(), String> {
    let bindings = [
        ("disable", ChannelBinding::Disable),
        ("prefer", ChannelBinding::Prefer),
        ("require", ChannelBinding::Require),
    ];
    if let Some(binding) = given.choice(&["channel_binding"], &bindings)? {
        config.channel_binding(binding);
    }
    let negotiations = [("postgres", SslNegotiation::Postgres), ("direct", SslNegotiation::Direct)];
    if let Some(negotiation) = given.choice(&["sslnegotiation"], &negotiations)? {
        config.ssl_negotiation(negotiation);
    }
    let servers = [
        ("any", TargetSessionAttrs::Any),
        ("read-write", TargetSessionAttrs::ReadWrite),
        ("read-only", TargetSessionAttrs::ReadOnly),
    ];
    if let Some(server) = given.choice(&["target_session_attrs"], &servers)? {
        config.target_session_attrs(server);
    }
    given.choice(&["gssencmode"], &[("disable", ()), ("prefer", ())]).map(drop)
}

fn read_tls(given: &mut Parameters<'_>, url: &DatabaseUrl) -> Result<Tls, String> {
    let (switch, mode) = (given.choice(&["ssl"], &MODES)?, given.choice(&["sslmode"], &MODES)?);
    let (mode, authority) = match (mode.or(switch), given.text(&["sslrootcert"])) {
        (None | Some(Mode::VerifyHost), Some("system")) => (Mode::VerifyHost, None),
        (_, Some("system")) => {
            return Err("has sslrootcert=system, which needs sslmode=verify-full".to_owned());
        }
        (mode, file) => {
            let usual = || dirs::home_dir().map(|home| home.join(".postgresql/root.crt"));
            let file = file.map(|file| url.folder.join(file));
            match (mode, file.or_else(|| usual().filter(|file| file.exists()))) {
                (Some(Mode::Require), file @ Some(_)) => (Mode::VerifyAuthority, file),
                (mode, file) => (mode.unwrap_or(Mode::Prefer), file),
            }
        }
    };
    Tls::new(mode, authority, given.path(&["sslcert"]), given.path(&["sslkey"]))
}
