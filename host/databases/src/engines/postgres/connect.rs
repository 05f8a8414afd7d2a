//! Opens a connection, and says why it could not.

use super::settings::Settings;
use super::verifier::client_config;
use crate::engines::remote::tls::{self, Mode};
use crate::engines::remote::{self, cause, innermost};
use crate::engines::{DatabaseError, Result};
use tokio_postgres::config::SslMode;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::Type;
use tokio_postgres::{Client, Error};
use tokio_postgres_rustls::MakeRustlsConnect;

/// The first with generated columns, which the catalog's queries ask about.
const OLDEST_VERSION: i32 = 12;

pub async fn connect(settings: &Settings) -> Result<Client> {
    let tls = MakeRustlsConnect::new(client_config(&settings.tls)?);
    let attempt = async |mode| settings.config.clone().ssl_mode(mode).connect(tls.clone()).await;
    let (first, second) = match settings.tls.mode {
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
    .map_err(|error| DatabaseError::Unreachable(explain(settings, &error)))?;
    tokio::spawn(connection);
    check_server(&client, settings).await?;
    Ok(client)
}

/// `pg_hba.conf` has separate rules for connections with TLS and without.
fn depends_on_tls(error: &Error) -> bool {
    error.code() == Some(&SqlState::INVALID_AUTHORIZATION_SPECIFICATION)
        || cause::<rustls::Error>(error).is_some()
}

async fn check_server(client: &Client, settings: &Settings) -> Result<()> {
    let charset = settings.charset.as_deref().filter(|name| *name != "auto").unwrap_or("UTF8");
    let ask = async {
        let sql = "SELECT current_setting('server_version_num')::int / 10000, \
                   pg_char_to_encoding($1) >= 0";
        let row = client.query_typed_one(sql, &[(&charset, Type::NAME)]).await?;
        Ok::<(i32, bool), Error>((row.try_get(0)?, row.try_get(1)?))
    };
    match ask.await? {
        (version @ ..OLDEST_VERSION, _) => Err(DatabaseError::Unreachable(format!(
            "the server is PostgreSQL {version}; this needs {OLDEST_VERSION} or later"
        ))),
        (_, false) => Err(remote::unknown_charset(charset)),
        _ => Ok(()),
    }
}

fn explain(settings: &Settings, error: &Error) -> String {
    let user = settings.config.get_user().unwrap_or("of this process");
    let Some(refusal) = error.as_db_error() else {
        return match innermost(error).as_str() {
            "password missing" => format!("the user {user} needs a password; put it in the URL"),
            "server does not support TLS" => tls::not_offered(&settings.address),
            detail if detail.contains("channel binding") || detail.starts_with("database ") => {
                format!("the server is not what the URL asks for ({detail}); check its parameters")
            }
            _ => remote::explain_connecting(&settings.address, "PostgreSQL", error),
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
