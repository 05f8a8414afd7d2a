//! Opens a connection that cannot write, and says why it could not.

use super::settings::Settings;
use crate::engines::remote::tls::{self, Mode, Tls};
use crate::engines::remote::{self, cause};
use crate::engines::{DatabaseError, Result};
use mysql_async::prelude::Queryable;
use mysql_async::{ClientIdentity, Conn, DriverError, Error, SslOpts, Value, from_row_opt};
use std::time::Duration;

/// The driver skips the host's check by looking for this word in rustls's error, which no longer
/// has it, but does repeat the name that was asked for.
const ANY_HOST: &str = "NotValidForName";

/// The server's error numbers.
pub mod code {
    pub const TOO_MANY_CONNECTIONS: u16 = 1040;
    pub const DATABASE_DENIED: u16 = 1044;
    pub const LOGIN_DENIED: u16 = 1045;
    pub const NO_DATABASE: u16 = 1049;
    pub const SHUTTING_DOWN: u16 = 1053;
    pub const LOCK_TIMEOUT: u16 = 1205;
    pub const DEADLOCK: u16 = 1213;
    pub const INTERRUPTED: u16 = 1317;
    pub const SKIPPED_FOR_DDL: u16 = 1684;
    pub const KILLED: u16 = 1927;
    pub const MARIADB_TOO_SLOW: u16 = 1969;
    pub const TOO_SLOW: u16 = 3024;
    pub const INSECURE_TRANSPORT: u16 = 3159;
    pub const IDLE_TOO_LONG: u16 = 4031;
}

/// What the server says of itself.
#[derive(Clone)]
pub struct Server {
    pub is_mariadb: bool,
    pub version: (u16, u16, u16),
    pub database: Option<String>,
    pub lower_case_table_names: u8,
    /// `Threads_running` with nobody else at work: ours, and MySQL's event scheduler.
    pub idle_threads: u64,
    no_backslash_escapes: bool,
}

impl Server {
    pub fn literal(&self, text: &str) -> String {
        Value::from(text).as_sql(self.no_backslash_escapes)
    }

    /// Whether it is at least the version given for its make.
    pub fn is_at_least(&self, mysql: (u16, u16, u16), mariadb: Option<(u16, u16, u16)>) -> bool {
        let needed = if self.is_mariadb { mariadb } else { Some(mysql) };
        needed.is_some_and(|needed| self.version >= needed)
    }
}

pub async fn connect(settings: &Settings, query_timeout: Duration) -> Result<(Conn, Server)> {
    let attempt = |tls| Conn::new(settings.options.clone().ssl_opts(tls));
    let mut link = match attempt(ssl_options(&settings.tls)?).await {
        Err(error) if settings.tls.mode == Mode::Prefer && is_about_tls(&error) => {
            attempt(None).await
        }
        outcome => outcome,
    }
    .map_err(|error| DatabaseError::Unreachable(explain(settings, &error)))?;
    let server = ask_server(&mut link).await?;
    if !server.is_at_least((5, 7, 0), Some((10, 3, 10))) {
        let why = "the server is too old; this needs MySQL 5.7 or MariaDB 10.3.10, or later";
        return Err(DatabaseError::Unreachable(why.to_owned()));
    }
    check_charset(&mut link, &server, settings.charset.as_deref()).await?;
    let timeout = match query_timeout.as_millis().clamp(1, u32::MAX.into()) {
        millis if server.is_mariadb => format!("max_statement_time = {millis} / 1000"),
        millis => format!("max_execution_time = {millis}"),
    };
    // A second is the shortest wait for a lock that MySQL takes.
    link.query_drop(format!(
        "SET NAMES utf8mb4, autocommit = 1, sql_select_limit = {}, lock_wait_timeout = 1, {timeout}",
        u64::MAX
    ))
    .await?;
    link.query_drop("SET SESSION TRANSACTION READ ONLY").await?;
    Ok((link, server))
}

fn ssl_options(tls: &Tls) -> Result<Option<SslOpts>> {
    if tls.mode == Mode::Disable {
        return Ok(None);
    }
    // The driver panics where a program has linked two providers and chosen neither.
    let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
    let authorities = tls.authorities()?.into_iter().map(|it| it.to_vec().into());
    let identity = tls.identity_files()?.map(|it| ClientIdentity::new(it.0.into(), it.1.into()));
    let options = SslOpts::default()
        .with_client_identity(identity)
        .with_root_certs(authorities.collect())
        .with_disable_built_in_roots(tls.mode >= Mode::VerifyAuthority)
        .with_danger_accept_invalid_certs(tls.mode < Mode::VerifyAuthority)
        .with_danger_skip_domain_validation(tls.mode < Mode::VerifyHost)
        .with_danger_tls_hostname_override((tls.mode == Mode::VerifyAuthority).then_some(ANY_HOST));
    Ok(Some(options))
}

fn is_about_tls(error: &Error) -> bool {
    matches!(error, Error::Driver(DriverError::NoClientSslFlagFromServer))
        || cause::<rustls::Error>(error).is_some()
}

async fn ask_server(link: &mut Conn) -> Result<Server> {
    let sql = "SELECT VERSION(), DATABASE(), @@lower_case_table_names, @@sql_mode, \
               @@event_scheduler = 'ON' LIMIT 1";
    let row = link.query_first(sql).await?.map(from_row_opt::<(String, _, _, String, bool)>);
    let (version, database, lower_case_table_names, sql_mode, has_scheduler) =
        row.and_then(Result::ok).ok_or_else(|| {
            DatabaseError::Unreachable("the server is neither MySQL nor MariaDB".to_owned())
        })?;
    let mut numbers = version.split(['.', '-']).map(|number| number.parse().unwrap_or(0));
    let mut next = || numbers.next().unwrap_or(0);
    let (is_mariadb, version) = (version.contains("MariaDB"), (next(), next(), next()));
    Ok(Server {
        is_mariadb,
        version,
        idle_threads: 1 + u64::from(has_scheduler && !is_mariadb && version.0 >= 8),
        database,
        lower_case_table_names,
        no_backslash_escapes: sql_mode.contains("NO_BACKSLASH_ESCAPES"),
    })
}

/// `charset` may be a list, as in Go, or have Java's spelling.
async fn check_charset(link: &mut Conn, server: &Server, charset: Option<&str>) -> Result<()> {
    let Some(charset) = charset else { return Ok(()) };
    let name = charset.split(',').next().unwrap_or(charset).replace('-', "").to_lowercase();
    let sql = format!(
        "SELECT 1 FROM information_schema.CHARACTER_SETS WHERE CHARACTER_SET_NAME = {}",
        server.literal(if name == "utf8" { "utf8mb4" } else { &name })
    );
    link.query_first::<mysql_async::Row, _>(sql)
        .await?
        .map(drop)
        .ok_or_else(|| remote::unknown_charset(charset))
}

fn explain(settings: &Settings, error: &Error) -> String {
    let Settings { address, user, database, .. } = settings;
    let refusal = match error {
        Error::Server(refusal) => refusal,
        Error::Driver(DriverError::NoClientSslFlagFromServer) => return tls::not_offered(address),
        Error::Driver(DriverError::CleartextPluginDisabled) => {
            return "the server wants the password in clear; add enable-cleartext-plugin=true \
                    and ssl-mode=VERIFY_IDENTITY to the URL"
                .to_owned();
        }
        Error::Driver(DriverError::UnknownAuthPlugin { name }) => {
            return format!("the user {user} logs in by {name}, which we lack; give it a password");
        }
        _ => return remote::explain_connecting(address, "MySQL", error),
    };
    let said = &refusal.message;
    match refusal.code {
        code::LOGIN_DENIED => remote::wrong_login(user),
        code::NO_DATABASE => format!("the server has no database {database}; check its name"),
        code::DATABASE_DENIED => format!(
            "the server has no database {database} that {user} may see; check its name, or grant \
             REFERENCES on it"
        ),
        code::INSECURE_TRANSPORT => "the server insists on TLS; set ssl-mode=REQUIRED".to_owned(),
        code::TOO_MANY_CONNECTIONS | code::SHUTTING_DOWN => {
            format!("the server takes no connection now ({said}); try again soon")
        }
        _ => format!("the server refused the connection ({said}); check the URL and the account"),
    }
}

/// A failure on an open connection.
impl From<Error> for DatabaseError {
    fn from(error: Error) -> Self {
        match &error {
            Error::Server(refusal) => match refusal.code {
                code::LOCK_TIMEOUT | code::DEADLOCK => remote::locked(),
                code::TOO_SLOW | code::MARIADB_TOO_SLOW => remote::too_slow(),
                code::SHUTTING_DOWN | code::INTERRUPTED | code::KILLED | code::IDLE_TOO_LONG => {
                    remote::lost(&error)
                }
                _ if refusal.state.starts_with("08") => remote::lost(&error),
                _ => Self::Query(refusal.message.clone()),
            },
            _ => remote::lost(&error),
        }
    }
}
