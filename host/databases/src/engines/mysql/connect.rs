//! Opens a connection that cannot write.

use super::errors;
use super::server::Server;
use super::settings::Settings;
use crate::engines::remote::tls::{Mode, Tls};
use crate::engines::remote::{self, cause};
use crate::engines::{DatabaseError, Result};
use futures_util::FutureExt;
use mysql_async::prelude::Queryable;
use mysql_async::{ClientIdentity, Conn, DriverError, Error, SslOpts};
use std::panic::AssertUnwindSafe;
use std::time::Duration;

/// The driver skips the host's check by looking for this word in rustls's error, which no longer
/// has it, but does repeat the name that was asked for.
const ANY_HOST: &str = "NotValidForName";

pub async fn connect(settings: &Settings, query_timeout: Duration) -> Result<(Conn, Server)> {
    let logging_in = AssertUnwindSafe(log_in(settings)).catch_unwind().await;
    let crashed = |_| DatabaseError::Refused(errors::explain_panic(settings));
    let mut connection = logging_in.map_err(crashed)??;
    let server = Server::ask(&mut connection).await?;
    if !server.is_at_least((5, 7, 0), Some((10, 3, 10))) {
        let why = "the server is too old; this needs MySQL 5.7 or MariaDB 10.3.10, or later";
        return Err(DatabaseError::Unreachable(why.to_owned()));
    }
    check_charset(&mut connection, &server, settings.charset.as_deref()).await?;
    let timeout = match query_timeout.as_millis().clamp(1, u32::MAX.into()) {
        millis if server.is_mariadb => format!("max_statement_time = {millis} / 1000"),
        millis => format!("max_execution_time = {millis}"),
    };
    // A second is the shortest wait for a lock that MySQL takes.
    connection.query_drop(format!(
        "SET NAMES utf8mb4, autocommit = 1, sql_select_limit = {}, lock_wait_timeout = 1, {timeout}",
        u64::MAX
    ))
    .await?;
    connection.query_drop("SET SESSION TRANSACTION READ ONLY").await?;
    Ok((connection, server))
}

async fn log_in(settings: &Settings) -> Result<Conn> {
    let attempt = |tls| Conn::new(settings.options.clone().ssl_opts(tls));
    match attempt(ssl_options(&settings.tls)?).await {
        Err(error) if settings.tls.mode == Mode::Prefer && is_about_tls(&error) => {
            attempt(None).await
        }
        outcome => outcome,
    }
    .map_err(|error| errors::unconnected(settings, &error))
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

/// `charset` may be a list, as in Go, or a collation, as in Node.
async fn check_charset(
    connection: &mut Conn,
    server: &Server,
    charset: Option<&str>,
) -> Result<()> {
    let Some(charset) = charset else { return Ok(()) };
    let name = charset.split([',', '_']).next().unwrap_or(charset).replace('-', "").to_lowercase();
    let sql = format!(
        "SELECT 1 FROM information_schema.CHARACTER_SETS WHERE CHARACTER_SET_NAME = {}",
        server.literal(if name == "utf8" || name == "utf8mb3" { "utf8mb4" } else { &name })
    );
    connection
        .query_first::<mysql_async::Row, _>(sql)
        .await?
        .map(drop)
        .ok_or_else(|| remote::unknown_charset(charset))
}
