//! Opens a connection, and says why it could not.

use super::probe::Probe;
use super::settings::{ServerRole, Settings};
use super::verifier::client_config;
use crate::engines::remote::tls::{self, Mode};
use crate::engines::remote::{self, Driver, cause, innermost};
use crate::engines::{DatabaseError, Result, Version};
use std::time::Duration;
use tokio_postgres::config::SslMode;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::Type;
use tokio_postgres::{Client, Error};
use tokio_postgres_rustls::MakeRustlsConnect;

/// The first with generated columns, which the catalog's queries ask about.
const OLDEST_VERSION: i32 = 12;

pub struct Connected {
    pub client: Client,
    pub probe: Probe,
    pub identity: Version,
    /// Whether the database is `SQL_ASCII`, and so cannot convert its text.
    pub has_no_charset: bool,
}

/// Connects to the first host that will do. Each has `timeout` to answer.
pub fn connect(settings: &Settings, timeout: Duration) -> Result<(Driver, Connected)> {
    let mut failures = Vec::new();
    for role in settings.roles {
        failures.clear();
        for (host, port) in &settings.hosts {
            let address = format!("{host}:{port}");
            let driver = Driver::new(address.clone())?;
            let attempt = async {
                let client = log_in(settings, host, *port).await?;
                check_server(client, settings, *role, &address).await
            };
            match driver.run(("connect_timeout", timeout), attempt) {
                Ok(connected) => return Ok((driver, connected)),
                Err(error) => failures.push(error),
            }
        }
    }
    failures.dedup();
    let why = failures.iter().map(DatabaseError::text).collect::<Vec<_>>().join("; and ");
    let was_refused = failures.iter().any(|it| matches!(it, DatabaseError::Refused(_)));
    Err(if was_refused { DatabaseError::Refused(why) } else { DatabaseError::Unreachable(why) })
}

async fn log_in(settings: &Settings, host: &str, port: u16) -> Result<Client> {
    let tls = MakeRustlsConnect::new(client_config(&settings.tls)?);
    let attempt = async |mode| {
        settings.config.clone().host(host).port(port).ssl_mode(mode).connect(tls.clone()).await
    };
    let (first, second) = match settings.tls.mode {
        _ if host.starts_with('/') => (SslMode::Disable, None),
        Mode::Disable => (SslMode::Disable, None),
        Mode::Allow => (SslMode::Disable, Some(SslMode::Require)),
        Mode::Prefer => (SslMode::Prefer, Some(SslMode::Disable)),
        _ => (SslMode::Require, None),
    };
    let (client, connection) = match (attempt(first).await, second) {
        (Err(error), Some(second)) if depends_on_tls(&error) => {
            // The server's word on the second try is worth more, unless it is the same again.
            attempt(second).await.map_err(|next| {
                if next.code().is_some() && !depends_on_tls(&next) { next } else { error }
            })
        }
        (outcome, _) => outcome,
    }
    .map_err(|error| {
        let why = explain(settings, &format!("{host}:{port}"), &error);
        if is_refusal(&error) {
            DatabaseError::Refused(why)
        } else {
            DatabaseError::Unreachable(why)
        }
    })?;
    tokio::spawn(connection);
    Ok(client)
}

/// Whether the server turned us away, and would do so at its best.
fn is_refusal(error: &Error) -> bool {
    let Some(said) = error.as_db_error() else { return innermost(error) == "password missing" };
    match said.code().code().get(..2) {
        // PgBouncer has this one class for all that it says.
        Some("08") => {
            ["auth", "no such", "login rejected"].iter().any(|it| said.message().contains(it))
        }
        // It is full, starting, stopping or broken.
        Some("53" | "57" | "58" | "XX") => false,
        _ => true,
    }
}

/// `pg_hba.conf` has separate rules for connections with TLS and without.
fn depends_on_tls(error: &Error) -> bool {
    error.code() == Some(&SqlState::INVALID_AUTHORIZATION_SPECIFICATION)
        || cause::<rustls::Error>(error).is_some()
}

async fn check_server(
    client: Client,
    settings: &Settings,
    role: ServerRole,
    address: &str,
) -> Result<Connected> {
    let charset = settings.charset.as_deref().filter(|name| *name != "auto").unwrap_or("UTF8");
    let sql = "SELECT current_setting('server_version_num')::int / 10000 AS version,
                      pg_char_to_encoding($1) >= 0 AS knows_charset,
                      current_setting('server_encoding') = 'SQL_ASCII' AS has_no_charset,
                      pg_is_in_recovery() AS is_standby,
                      current_setting('transaction_read_only')::bool AS is_read_only";
    let row = client.query_typed_one(sql, &[(&charset, Type::NAME)]).await?;
    if let version @ ..OLDEST_VERSION = row.try_get::<_, i32>("version")? {
        return Err(DatabaseError::Unreachable(format!(
            "the server is PostgreSQL {version}; this needs {OLDEST_VERSION} or later"
        )));
    }
    if !row.try_get::<_, bool>("knows_charset")? {
        return Err(remote::unknown_charset(charset));
    }
    let is_standby = row.try_get("is_standby")?;
    let misfit = match (role, is_standby, row.try_get("is_read_only")?) {
        (ServerRole::Primary, true, _) => "a standby",
        (ServerRole::Standby, false, _) => "no standby",
        (ServerRole::Writable, _, true) => "read-only",
        (ServerRole::ReadOnly, _, false) => "not read-only",
        _ => {
            let probe = Probe::new(&client, is_standby).await?;
            let identity = probe.identity(&client).await?;
            let has_no_charset = row.try_get("has_no_charset")?;
            return Ok(Connected { client, probe, identity, has_no_charset });
        }
    };
    Err(DatabaseError::Unreachable(format!(
        "the server at {address} is {misfit}; check the host, and target_session_attrs"
    )))
}

fn explain(settings: &Settings, address: &str, error: &Error) -> String {
    let user = settings.config.get_user().unwrap_or("of this process");
    let Some(refusal) = error.as_db_error() else {
        return match innermost(error).as_str() {
            "password missing" => format!("the user {user} needs a password; put it in the URL"),
            "server does not support TLS" => tls::not_offered(address),
            detail if detail.contains("channel binding") => {
                format!("the server is not what the URL asks for ({detail}); check its parameters")
            }
            _ => remote::explain_connecting(address, "PostgreSQL", error),
        };
    };
    let said = refusal.message();
    match *refusal.code() {
        SqlState::INVALID_PASSWORD => remote::wrong_login(user),
        SqlState::INVALID_CATALOG_NAME => {
            let database = settings.config.get_dbname().unwrap_or(user);
            format!("the server has no database {database}; check its name, where case counts")
        }
        SqlState::INVALID_AUTHORIZATION_SPECIFICATION => {
            format!(
                "the server refused the login ({said}); check the user, sslmode and pg_hba.conf"
            )
        }
        SqlState::INSUFFICIENT_PRIVILEGE => {
            format!("the server refused the login ({said}); grant CONNECT on the database")
        }
        SqlState::CANNOT_CONNECT_NOW | SqlState::TOO_MANY_CONNECTIONS => {
            format!("the server takes no connection now ({said}); try again soon")
        }
        _ => format!("the server refused the connection ({said}); check the URL"),
    }
}

/// A failure on an open connection.
impl From<Error> for DatabaseError {
    fn from(error: Error) -> Self {
        use tokio_postgres::error::Severity::Error as Recoverable;
        let Some(refusal) = error.as_db_error() else { return remote::lost(&error) };
        match *refusal.code() {
            SqlState::LOCK_NOT_AVAILABLE | SqlState::T_R_DEADLOCK_DETECTED => remote::locked(),
            SqlState::QUERY_CANCELED => remote::too_slow(),
            SqlState::CHARACTER_NOT_IN_REPERTOIRE | SqlState::UNTRANSLATABLE_CHARACTER => {
                Self::Query(format!(
                    "some text is not in the database's own charset ({}); correct that text",
                    refusal.message()
                ))
            }
            _ if refusal.parsed_severity() != Some(Recoverable) => remote::lost(&error),
            // An object was dropped while we read it, or a standby had to move on.
            SqlState::INTERNAL_ERROR | SqlState::T_R_SERIALIZATION_FAILURE => Self::Busy(format!(
                "it changed while it was read ({}); try again",
                refusal.message()
            )),
            _ => Self::Query(refusal.message().to_owned()),
        }
    }
}
