//! What a session takes from the server as it begins, and then keeps: the account's rights and
//! roles, and some settings. After a change in these, only a new session sees what it should.

use super::session::Session;
use crate::engines::{DatabaseError, Result, Version};

const SETTINGS: &str = "SHOW GLOBAL VARIABLES WHERE Variable_name IN \
    ('activate_all_roles_on_login', 'init_connect', 'mandatory_roles', 'sql_mode')";

const DEFAULT_ROLES: &str =
    "SELECT ROLE_NAME FROM information_schema.APPLICABLE_ROLES WHERE IS_DEFAULT = 'YES'";

/// It begins with the server's id and the second at which it started. A restart resets all counters.
const SERVER: &str = "SELECT CONCAT_WS(' ', UUID_SHORT() >> 24, @@hostname, @@port, @@datadir)";

#[derive(Clone, Copy, PartialEq)]
pub struct Environment {
    whole: Version,
    /// Without the hash of the password, which MariaDB shows among the grants.
    pub public: Version,
}

/// Tells one run of one server from any other.
pub fn server(session: &mut Session) -> Result<Version> {
    let mut server = None;
    match session.show(SERVER, |row| server = row.filled(0)) {
        // Some proxies and imitations lack these.
        Err(DatabaseError::Query(_)) => {}
        outcome => outcome?,
    }
    Ok(server.as_ref().map_or_else(Version::unique, Version::of))
}

/// Of what a new session would get. These statements answer for the account, not for the session.
pub fn digest(session: &mut Session) -> Result<Environment> {
    let has_roles = session.server.is_at_least((8, 0, 19), Some((10, 1, 3)));
    let mut rows = Vec::new();
    for sql in ["SHOW GRANTS", SETTINGS].into_iter().chain(has_roles.then_some(DEFAULT_ROLES)) {
        match session.show(sql, |row| rows.push((row.filled(0), row.filled(1)))) {
            // An account that has been dropped is refused its grants.
            Err(DatabaseError::Query(refusal)) => rows.push((None, Some(refusal))),
            outcome => outcome?,
        }
    }
    rows.sort();
    let public = rows.iter().map(|(first, second)| {
        (first.as_deref().and_then(|it| it.split(" IDENTIFIED ").next()), second)
    });
    Ok(Environment { whole: Version::of(&rows), public: Version::of_set(public) })
}
