//! What the server's and the driver's errors mean to an operator.

use super::settings::Settings;
use crate::engines::DatabaseError;
use crate::engines::remote::{self, tls};
use mysql_async::{DriverError, Error};

/// The server's error numbers.
pub mod code {
    pub const TOO_MANY_CONNECTIONS: u16 = 1040;
    pub const DATABASE_DENIED: u16 = 1044;
    pub const LOGIN_DENIED: u16 = 1045;
    pub const NO_DATABASE: u16 = 1049;
    pub const SHUTTING_DOWN: u16 = 1053;
    pub const HOST_BLOCKED: u16 = 1129;
    pub const NO_THREAD: u16 = 1135;
    pub const TOO_MANY_OF_USER: u16 = 1203;
    pub const LOCK_TIMEOUT: u16 = 1205;
    pub const DEADLOCK: u16 = 1213;
    pub const USER_LIMIT: u16 = 1226;
    pub const INTERRUPTED: u16 = 1317;
    pub const SKIPPED_FOR_DDL: u16 = 1684;
    pub const KILLED: u16 = 1927;
    pub const MARIADB_TOO_SLOW: u16 = 1969;
    pub const TOO_SLOW: u16 = 3024;
    pub const INSECURE_TRANSPORT: u16 = 3159;
    pub const IDLE_TOO_LONG: u16 = 4031;
}

/// Why there is no connection.
pub fn unconnected(settings: &Settings, error: &Error) -> DatabaseError {
    const PASSING: [u16; 6] = [
        code::TOO_MANY_CONNECTIONS,
        code::SHUTTING_DOWN,
        code::HOST_BLOCKED,
        code::NO_THREAD,
        code::TOO_MANY_OF_USER,
        code::USER_LIMIT,
    ];
    let is_refusal = match error {
        Error::Server(said) => !PASSING.contains(&said.code),
        Error::Driver(
            DriverError::CleartextPluginDisabled | DriverError::UnknownAuthPlugin { .. },
        ) => true,
        _ => false,
    };
    let why = explain(settings, error);
    if is_refusal { DatabaseError::Refused(why) } else { DatabaseError::Unreachable(why) }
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
            // MySQL pretends that a user which it does not know has some plugin.
            return format!(
                "the server refused the user {user}, which is unknown or logs in by {name}; check \
                 its name, or give it the server's default plugin"
            );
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

/// The driver panics on some logins that it cannot make.
pub fn explain_panic(settings: &Settings) -> String {
    format!(
        "the driver could not log in as {}; check that the URL has its password, and use TLS for \
         a password of over 200 bytes",
        settings.user
    )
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
