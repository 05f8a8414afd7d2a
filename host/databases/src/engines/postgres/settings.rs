//! A URL as libpq reads it, with the spellings of JDBC, node-postgres, Prisma and Rails beside.

use crate::engines::DatabaseUrl;
use crate::engines::parameters::Parameters;
use crate::engines::remote::KEEPALIVE;
use crate::engines::remote::tls::{Mode, Tls};
use std::time::Duration;
use tokio_postgres::Config;
use tokio_postgres::config::{ChannelBinding, SslNegotiation};

const DEFAULT_PORT: u16 = 5432;

const MODES: [(&str, Mode); 11] = [
    ("disable", Mode::Disable),
    ("allow", Mode::Allow),
    ("prefer", Mode::Prefer),
    ("require", Mode::Require),
    ("verify-ca", Mode::VerifyAuthority),
    ("verify-full", Mode::VerifyHost),
    ("true", Mode::VerifyHost),
    ("false", Mode::Disable),
    ("1", Mode::VerifyHost),
    ("0", Mode::Disable),
    ("no-verify", Mode::Require),
];

/// They tune an application's pool or sockets, and say nothing to a reader of the catalog.
const HARMLESS: [&str; 12] = [
    "connection_limit",
    "fallback_application_name",
    "keepalives",
    "keepalives_count",
    "keepalives_idle",
    "keepalives_interval",
    "pgbouncer",
    "pool_timeout",
    "sslcompression",
    "sslsni",
    "statement_cache_size",
    "tcp_user_timeout",
];

pub struct Settings {
    /// All but the host and the port.
    pub config: Config,
    pub hosts: Vec<(String, u16)>,
    /// Each host is tried for the first of these, and then each for the next.
    pub roles: &'static [ServerRole],
    pub tls: Tls,
    pub connect_timeout: Option<Duration>,
    /// Of text that is not UTF-8 in a database that has no charset. Others convert all text for us.
    pub charset: Option<String>,
    pub search_path: Option<SearchPath>,
    pub warnings: Vec<String>,
}

/// The kind of server that `target_session_attrs` asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum ServerRole {
    Any,
    Primary,
    Standby,
    Writable,
    ReadOnly,
}

pub struct SearchPath {
    /// Schemas, with commas between them.
    pub names: String,
    /// Prisma means a name as it is written, and the others mean it in lower case.
    pub is_literal: bool,
}

impl Settings {
    pub fn read(url: &DatabaseUrl) -> Result<Self, String> {
        let mut given = Parameters::new(url);
        let hosts = read_hosts(&mut given)?;
        let mut config = Config::new();
        config.keepalives_idle(KEEPALIVE);
        config.application_name(given.text(&["application_name"]).unwrap_or("ivd-mcp"));
        if let Some(user) = &url.user {
            config.user(user);
        }
        if let Some(password) = &url.password {
            config.password(password.expose());
        }
        match given.text(&["dbname", "database"]).unwrap_or(&url.database) {
            "" => {}
            database => _ = config.dbname(database),
        }
        if let Some(options) = given.text(&["options"]) {
            // JDBC and SQLAlchemy write a space as a plus.
            config.options(options.replace("-c+", "-c ").replace("+-c", " -c"));
        }
        if url.parameters.iter().any(|(name, _)| name == "service") {
            return Err("names a service, but pg_service.conf is not read; give its values".into());
        }
        read_choices(&mut given, &mut config)?;
        let schema = given.text(&["schema"]).map(|names| (names, true));
        let path = given.text(&["search_path", "currentSchema"]).map(|names| (names, false));
        Ok(Self {
            config,
            hosts,
            roles: read_roles(&mut given)?,
            tls: read_tls(&mut given, url)?,
            connect_timeout: given.connect_timeout()?,
            charset: given.text(&["client_encoding", "charset", "encoding"]).map(Into::into),
            search_path: (path.or(schema))
                .map(|(names, is_literal)| SearchPath { names: names.to_owned(), is_literal }),
            warnings: given.finish(&HARMLESS)?,
        })
    }
}

/// As in libpq, the parameters win, and one port serves every host.
fn read_hosts(given: &mut Parameters<'_>) -> Result<Vec<(String, u16)>, String> {
    let (names, ports): (Vec<_>, Vec<_>) = given.addresses().into_iter().unzip();
    let names = given.text(&["host", "socket"]).map_or_else(|| names.join(","), Into::into);
    let ports = match given.text(&["port"]) {
        Some(list) => (list.split(',').map(|port| port.trim().parse().map(Some)))
            .collect::<Result<_, _>>()
            .map_err(|_| "has a port that is no number from 1 to 65535")?,
        None => ports,
    };
    let host = |(at, name): (usize, &str)| {
        let port = ports.get(at).or(ports.first()).copied().flatten().unwrap_or(DEFAULT_PORT);
        (if name.is_empty() { "localhost" } else { name }.to_owned(), port)
    };
    Ok(names.split(',').map(str::trim).enumerate().map(host).collect())
}

fn read_roles(given: &mut Parameters<'_>) -> Result<&'static [ServerRole], String> {
    use ServerRole::{Any, Primary, ReadOnly, Standby, Writable};
    let roles: [(&str, &'static [ServerRole]); 12] = [
        ("any", &[Any]),
        ("read-write", &[Writable]),
        ("read-only", &[ReadOnly]),
        ("primary", &[Primary]),
        ("standby", &[Standby]),
        ("prefer-standby", &[Standby, Any]),
        ("preferPrimary", &[Primary, Any]),
        ("secondary", &[Standby]),
        ("preferSecondary", &[Standby, Any]),
        ("master", &[Primary]),
        ("slave", &[Standby]),
        ("preferSlave", &[Standby, Any]),
    ];
    Ok(given.choice(&["target_session_attrs", "targetServerType"], &roles)?.unwrap_or(&[Any]))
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
    // These ask for no more than we do anyway.
    let versions = ["TLSv1", "TLSv1.1", "TLSv1.2"].map(|version| (version, ()));
    given.choice(&["ssl_min_protocol_version"], &versions)?;
    given.choice(&["gssencmode"], &["disable", "allow", "prefer"].map(|mode| (mode, ()))).map(drop)
}

fn read_tls(given: &mut Parameters<'_>, url: &DatabaseUrl) -> Result<Tls, String> {
    let mode = read_mode(given)?;
    let mut authority = given.text(&["sslrootcert"]);
    let (mut certificate, key) = (given.text(&["sslcert"]), given.path(&["sslkey"]));
    let prisma = [("strict", true), ("accept_invalid_certs", false)];
    let is_strict = given.choice(&["sslaccept"], &prisma)?;
    if is_strict.is_some() && authority.is_none() && key.is_none() {
        // In Prisma's URLs, `sslcert` is the authority.
        authority = certificate.take();
    }
    let is_upgraded = is_strict == Some(true) && mode != Some(Mode::Disable);
    let (mode, authority) = match (is_upgraded.then_some(Mode::VerifyHost).or(mode), authority) {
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
    Tls::new(mode, authority, certificate.map(|file| url.folder.join(file)), key)
}

fn read_mode(given: &mut Parameters<'_>) -> Result<Option<Mode>, String> {
    let factories = [
        ("org.postgresql.ssl.NonValidatingFactory", Mode::Require),
        ("org.postgresql.ssl.DefaultJavaSSLFactory", Mode::VerifyHost),
        ("org.postgresql.ssl.LibPQFactory", Mode::VerifyHost),
    ];
    let factory = given.choice(&["sslfactory"], &factories)?;
    let switch = given.choice(&["ssl"], &MODES)?;
    let switch = match switch.or(given.is_bare("ssl").then_some(Mode::VerifyHost)) {
        // In JDBC, the factory says what `ssl=true` checks.
        Some(Mode::VerifyHost) => factory.or(Some(Mode::VerifyHost)),
        switch => switch,
    };
    Ok(given.choice(&["sslmode"], &MODES)?.or(switch))
}
