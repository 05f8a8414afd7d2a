//! What the driver's errors mean to an operator. It gives no codes, only its own English text.

use super::settings::Settings;
use super::wire::{Hangup, Refusal};
use crate::engines::{DatabaseError, MAX_ROWS, Target};
use humantime::format_duration;
use rsfbclient_core::FbError;
use std::io;

/// What we stop the driver with, when a query has no end.
pub const TOO_MANY_ROWS: &str = "too many rows";

/// The driver's own refusals of a query. They come between two replies.
const UNSUPPORTED_TYPE: &str = "Unsupported column type";
const HAS_PARAMETERS: &str = "parameters while providing";

/// The server's lines, as one clause.
fn clause(error: &FbError) -> String {
    let text = match error {
        FbError::Sql { msg, .. } | FbError::Other(msg) => msg.clone(),
        FbError::Io(error) => error.to_string(),
    };
    let lines = text.lines().map(|line| line.trim().trim_end_matches('.'));
    let tells =
        |line: &&str| !["", "Dynamic SQL Error"].contains(line) && !line.starts_with("SQL error");
    lines.filter(tells).collect::<Vec<_>>().join(": ")
}

fn says(error: &FbError, phrases: &[&str]) -> bool {
    let text = error.to_string();
    phrases.iter().any(|phrase| text.contains(phrase))
}

/// There is no TCP connection.
pub fn unconnected(error: &io::Error, target: &Target, settings: &Settings) -> DatabaseError {
    let address = settings.address();
    DatabaseError::Unreachable(match error.kind() {
        io::ErrorKind::ConnectionRefused => format!(
            "{address} refused the connection; check the host and port, and that Firebird runs"
        ),
        io::ErrorKind::TimedOut => format!(
            "{address} took no connection within {}; check the host, the port and the firewall",
            format_duration(target.connect_timeout)
        ),
        _ => format!("{address} cannot be found or reached ({error}); check the host's name"),
    })
}

/// There is a connection, but no attachment.
pub fn unattached(
    error: &FbError,
    hangup: Option<Hangup>,
    target: &Target,
    settings: &Settings,
) -> DatabaseError {
    let (address, database, cause) = (settings.address(), &target.url.database, clause(error));
    let user = settings.user.as_deref().unwrap_or_default();
    let is_refusal = hangup.is_none()
        && says(error, &["user name and password", "no permission", "server configuration"]);
    let kind = if is_refusal { DatabaseError::Refused } else { DatabaseError::Unreachable };
    kind(match hangup {
        Some(Hangup::TimedOut) => silent(target, settings),
        Some(Hangup::Refused(Refusal::NotFirebird)) => {
            format!("{address} is no Firebird server; check the port")
        }
        Some(Hangup::Refused(Refusal::NoCommonPlugin)) => format!(
            "{address} offers no Srp login; it needs Firebird 3 or later, with Srp in `AuthServer` \
             or auth_plugins=Legacy_Auth in the URL"
        ),
        Some(Hangup::Refused(Refusal::Unencrypted)) => format!(
            "{address} does not encrypt, and the URL requires it; set `WireCrypt` in its \
             firebird.conf, and keep Arc4 in `WireCryptPlugin`"
        ),
        None if says(error, &["user name and password"]) => format!(
            "the server refused the user {user} or its password; check both, and for a user that \
             was not created for Srp, add auth_plugins=Legacy_Auth to the URL"
        ),
        None if says(error, &["wire encryption"]) => format!(
            "{address} insists on encryption; log in by Srp, leave out wire_crypt=disabled, and \
             keep Arc4 in its `WireCryptPlugin`"
        ),
        None if says(error, &["open file", "not a valid database", "server configuration"]) => {
            format!(
                "the server cannot open the database {database} ({cause}); give an alias from its \
                 databases.conf, or a full path, as in firebird://host//var/db/erp.fdb"
            )
        }
        None if matches!(error, FbError::Sql { .. }) => {
            format!("the server refused to open {database} ({cause}); see its firebird.log")
        }
        None => format!(
            "the login at {address} broke off ({cause}); check the port, and see its firebird.log"
        ),
    })
}

pub fn silent(target: &Target, settings: &Settings) -> String {
    format!(
        "{} accepted the connection, but did not answer within {}; check that it is Firebird and \
         is not stuck, or raise `connect_timeout`",
        settings.address(),
        format_duration(target.connect_timeout)
    )
}

pub fn lost(error: &FbError, settings: &Settings) -> String {
    let (address, cause) = (settings.address(), clause(error));
    format!("the connection to {address} was lost ({cause}); check that Firebird runs")
}

/// A query has failed.
pub fn failed(
    error: &FbError,
    hangup: Option<Hangup>,
    target: &Target,
    settings: &Settings,
) -> DatabaseError {
    let cause = clause(error);
    match error {
        _ if hangup == Some(Hangup::TimedOut) => DatabaseError::Busy(format!(
            "a query took over {}; make it cheaper, or raise `query_timeout`",
            format_duration(target.query_timeout)
        )),
        FbError::Sql { .. } if says(error, &["lock conflict", "lock time-out", "deadlock"]) => {
            DatabaseError::Busy(format!(
                "another session holds a lock ({cause}); try again when that has committed"
            ))
        }
        FbError::Sql { .. } if says(error, &["no permission"]) => {
            let user = settings.user.as_deref().unwrap_or_default();
            DatabaseError::Query(format!("{cause}; GRANT that to {user}"))
        }
        FbError::Sql { .. } => DatabaseError::Query(cause),
        _ if says(error, &[UNSUPPORTED_TYPE]) => DatabaseError::Query(
            "it has an array or a BLOB that is no text; leave that column out".to_owned(),
        ),
        _ if says(error, &[HAS_PARAMETERS]) => {
            DatabaseError::Query("it has parameters; write their values into it".to_owned())
        }
        _ if says(error, &[TOO_MANY_ROWS]) => {
            DatabaseError::Query(format!("it gives over {MAX_ROWS} rows; narrow the query"))
        }
        _ => DatabaseError::Unreachable(lost(error, settings)),
    }
}

/// Whether a query's failure leaves the connection sound.
pub fn is_refusal(error: &FbError) -> bool {
    matches!(error, FbError::Sql { .. }) || says(error, &[UNSUPPORTED_TYPE, HAS_PARAMETERS])
}

/// Whether the server could not convert some text.
pub fn is_about_encoding(error: &DatabaseError) -> bool {
    ["Malformed string", "transliterate"].iter().any(|phrase| error.text().contains(phrase))
}
