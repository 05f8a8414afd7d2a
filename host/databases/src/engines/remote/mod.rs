//! What the PostgreSQL and MySQL engines share: TLS, and the way that their asynchronous drivers
//! are run.

pub mod tls;

use super::{DatabaseError, Result};
use ivd_catalog::Catalog;
use ivd_catalog::model::Value;
use std::error::Error;
use std::io::{self, ErrorKind};
use std::time::Duration;
use tokio::runtime::{Builder, Runtime};

/// Finds a peer that has vanished, and keeps an idle connection in a firewall's table.
pub const KEEPALIVE: Duration = Duration::from_secs(60);

/// The server enforces `query_timeout`. One that has not done so this much later is gone.
pub const GRACE: Duration = Duration::from_secs(2);

/// Runs one connection's driver on the calling thread. With a runtime of its own, a large load
/// takes no time from requests, and a dropped connection leaves no task or socket behind.
pub struct Driver {
    runtime: Option<Runtime>,
    /// The server's, for messages.
    address: String,
}

impl Driver {
    pub fn new(address: String) -> Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build().map_err(|error| {
            DatabaseError::Unreachable(format!(
                "its driver cannot start ({error}); raise the limit on open files"
            ))
        })?;
        Ok(Self { runtime: Some(runtime), address })
    }

    /// Gives up after `limit`, which is the value of the config's `key`.
    pub fn run<T>(
        &self,
        (key, limit): (&str, Duration),
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let timed = async { tokio::time::timeout(limit, work).await.ok() };
        self.runtime.as_ref().and_then(|runtime| runtime.block_on(timed)).unwrap_or_else(|| {
            Err(DatabaseError::Unreachable(format!(
                "the server at {} did not answer within {}; check the port and any firewall, or \
                 raise `{key}`",
                self.address,
                humantime::format_duration(limit)
            )))
        })
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // A plain drop would panic on a thread that runs async code.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

/// Says why a connection could not be made, where the server itself has said nothing.
pub fn explain_connecting(address: &str, engine: &str, error: &(dyn Error + 'static)) -> String {
    if let Some(refusal) = cause::<rustls::Error>(error) {
        return tls::explain(address, refusal);
    }
    let detail = innermost(error);
    match cause::<io::Error>(error).map(io::Error::kind) {
        Some(ErrorKind::ConnectionRefused | ErrorKind::NotFound) => {
            format!("nothing listens at {address}; start the server, or check the host and port")
        }
        Some(ErrorKind::HostUnreachable | ErrorKind::NetworkUnreachable | ErrorKind::TimedOut) => {
            format!("there is no route to {address} ({detail}); check the host and the network")
        }
        Some(ErrorKind::PermissionDenied) => {
            format!("this account may not connect to {address} ({detail}); check its rights")
        }
        // The standard library has no kind for a failed look-up, and Windows has only a number.
        _ if detail.contains("lookup address") || detail.contains("os error 11001") => {
            format!("the host name in {address} is unknown; check its spelling")
        }
        _ => format!(
            "the server at {address} did not answer as {engine} does ({detail}); check the port"
        ),
    }
}

pub fn bad_url(why: String) -> DatabaseError {
    DatabaseError::Unreachable(format!("the URL {why}"))
}

pub fn lost(error: &(dyn Error + 'static)) -> DatabaseError {
    DatabaseError::Unreachable(format!(
        "the connection was lost ({}); try again when the server is back",
        innermost(error)
    ))
}

pub fn locked() -> DatabaseError {
    DatabaseError::Busy("another session holds a lock; try again when that has committed".into())
}

pub fn too_slow() -> DatabaseError {
    DatabaseError::Busy("a query took too long; raise `query_timeout`, or set `schemas`".into())
}

pub fn not_a_query() -> DatabaseError {
    DatabaseError::Query("it gives no columns; write one SELECT".to_owned())
}

pub fn wrong_login(user: &str) -> String {
    format!(
        "the server refused the user {user} or its password; check both, and in a URL write % as \
         %25"
    )
}

pub fn unknown_charset(charset: &str) -> DatabaseError {
    DatabaseError::Unreachable(format!(
        "the server knows no charset {charset}; leave it out of the URL, as text is read as UTF-8"
    ))
}

/// Fails if one of the `wanted` schemas does not exist, so that a typo does not pass for an
/// empty database.
pub fn require_schemas(wanted: &[String], existing: &[String]) -> Result<()> {
    match wanted.iter().find(|name| !existing.contains(name)) {
        Some(name) => Err(DatabaseError::Query(format!(
            "the schema {name} does not exist, or this account cannot see it; check `schemas`, \
             where case counts"
        ))),
        None => Ok(()),
    }
}

/// What a foreign key's target is called. One in the default schema keeps that schema where it is
/// not loaded, or its bare name would find a namesake that is.
pub fn key_target(catalog: &Catalog, loaded: &[String], schema: &str, name: &str) -> String {
    if loaded.is_empty() || loaded.iter().any(|it| it == schema) {
        catalog.qualify(Some(schema), name)
    } else {
        format!("{schema}.{name}")
    }
}

/// A number as a server prints it, unless JSON has no such number.
pub fn number(text: String) -> Value {
    if text.parse::<serde_json::Number>().is_ok() { Value::Number(text) } else { Value::Text(text) }
}

fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |error| {
        // An `io::Error` gives the source of what it wraps, and skips that error itself.
        match error.downcast_ref::<io::Error>().and_then(io::Error::get_ref) {
            Some(wrapped) => Some(wrapped),
            None => (*error).source(),
        }
    })
}

pub fn cause<'a, T: Error + 'static>(error: &'a (dyn Error + 'static)) -> Option<&'a T> {
    causes(error).find_map(|cause| cause.downcast_ref())
}

pub fn innermost(error: &(dyn Error + 'static)) -> String {
    causes(error).last().unwrap_or(error).to_string()
}
